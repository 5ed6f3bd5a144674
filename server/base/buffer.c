#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

enum { MIN_CAPACITY = 64 };

void buffer_fail(buffer *out) {
    if (!out->may_fail)
        must_succeed(NULL);
    free(out->data);
    *out = (buffer){.may_fail = true, .has_failed = true};
}

static bool has_room(const buffer *out, size_t extra) {
    return out->data && extra <= out->capacity - out->size;
}

/* Returns false if the buffer has failed, now or before. */
static bool grow(buffer *out, size_t extra) {
    if (out->has_failed)
        return false;

    size_t doubled = out->capacity ? out->capacity * 2 : MIN_CAPACITY;
    size_t capacity = out->size + extra > doubled ? out->size + extra : doubled;
    char *data = out->may_fail ? realloc(out->data, capacity) : must_realloc(out->data, capacity);
    if (!data) {
        buffer_fail(out);
        return false;
    }
    out->data = data;
    out->capacity = capacity;
    return true;
}

char *buffer_reserve(buffer *out, size_t extra) {
    if (has_room(out, extra) || grow(out, extra))
        return out->data + out->size;

    /* The caller is about to write, so a failed buffer still needs a place for that. */
    out->size = 0;
    if (!has_room(out, extra)) {
        out->capacity = extra + MIN_CAPACITY;
        out->data = must_realloc(out->data, out->capacity);
    }
    return out->data;
}

void buffer_append(buffer *out, const void *data, size_t size) {
    if (!size || !(has_room(out, size) || grow(out, size)))
        return;
    memcpy(out->data + out->size, data, size);
    out->size += size;
}

void buffer_append_buffer(buffer *out, const buffer *from) {
    if (from->has_failed)
        buffer_fail(out);
    else
        buffer_append(out, from->data, from->size);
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
    vsnprintf(buffer_reserve(out, room), room, format, arguments);
    out->size += (size_t)length;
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
