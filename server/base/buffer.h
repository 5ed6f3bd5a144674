/* A growable run of bytes. A zeroed buffer is empty, and ends the process if memory runs out.
 *
 * One whose size depends on the logs is made with FALLIBLE_BUFFER. If that cannot grow, it gives
 * its memory back and sets `has_failed`. Appending stays harmless, so its user need only look once,
 * at the end. The contents of a failed buffer mean nothing.
 */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "base/bytes.h"

typedef struct {
    char *data;
    size_t size, capacity;
    bool may_fail, has_failed;
} buffer;

#define FALLIBLE_BUFFER ((buffer){.may_fail = true})

/* Gives the contents up, because something that they need could not be allocated. */
void buffer_fail(buffer *out);

/* Makes room for a few `extra` bytes and returns where they go. The caller adds to `size`. */
char *buffer_reserve(buffer *out, size_t extra) __attribute__((returns_nonnull));

void buffer_append(buffer *out, const void *data, size_t size);
void buffer_append_buffer(buffer *out, const buffer *from); /* passes a failure on */
void buffer_puts(buffer *out, const char *text);
void buffer_printf(buffer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_vprintf(buffer *out, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The contents as a C string, borrowed until the next change. */
const char *buffer_text(buffer *out);

/* The contents as a C string that the caller frees. The buffer is left empty. */
char *buffer_take(buffer *out);

void buffer_free(buffer *out);

static inline void buffer_putc(buffer *out, char byte) {
    *buffer_reserve(out, 1) = byte;
    out->size++;
}

static inline span buffer_span(const buffer *from) {
    return (span){(const uint8_t *)from->data, from->size};
}

#endif
