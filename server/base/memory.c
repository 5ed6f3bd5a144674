#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/buffer.h"

/* glibc reserves 64 MB of addresses for each of up to eight arenas a core, and there is a thread
 * for each connection. A job scheduler's `ulimit -v` would soon be reached.
 */
void memory_limit_arenas(void) {
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 4);
#endif
}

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

void *must_map(size_t size) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return must_succeed(memory == MAP_FAILED ? NULL : memory);
}

void unmap(void *memory, size_t size) {
    munmap(memory, size);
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
