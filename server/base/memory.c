#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

void *must_succeed(void *memory) {
    if (!memory) {
        fputs("tailboard: out of memory\n", stderr); /* not log_message, which allocates */
        abort();
    }
    return memory;
}

void *must_alloc(size_t size) {
    return must_succeed(malloc(size ? size : 1));
}

void *must_zalloc(size_t count, size_t size) {
    return must_succeed(calloc(count ? count : 1, size ? size : 1));
}

void *must_realloc(void *memory, size_t size) {
    return must_succeed(realloc(memory, size ? size : 1));
}

char *must_strdup(const char *text) {
    return must_succeed(strdup(text));
}

char *must_format(const char *format, ...) {
    buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return buffer_take(&text);
}
