#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

enum { MIN_CAPACITY = 64 };

char *buffer_reserve(buffer *out, size_t extra) {
    if (!out->data || extra > out->capacity - out->size) {
        size_t doubled = out->capacity ? out->capacity * 2 : MIN_CAPACITY;
        out->capacity = out->size + extra > doubled ? out->size + extra : doubled;
        out->data = must_realloc(out->data, out->capacity);
    }
    return out->data + out->size;
}

void buffer_append(buffer *out, const void *data, size_t size) {
    if (!size)
        return;
    memcpy(buffer_reserve(out, size), data, size);
    out->size += size;
}

void buffer_puts(buffer *out, const char *text) {
    buffer_append(out, text, strlen(text));
}

void buffer_printf(buffer *out, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(out, format, arguments);
    va_end(arguments);
}

void buffer_vprintf(buffer *out, const char *format, va_list arguments) {
    va_list measured;

    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length <= 0)
        return;

    size_t room = (size_t)length + 1;
    out->size += (size_t)vsnprintf(buffer_reserve(out, room), room, format, arguments);
}

const char *buffer_text(buffer *out) {
    *buffer_reserve(out, 1) = '\0';
    return out->data;
}

char *buffer_take(buffer *out) {
    buffer_text(out);
    char *text = out->data;
    *out = (buffer){0};
    return text;
}

void buffer_free(buffer *out) {
    free(out->data);
    *out = (buffer){0};
}
