/* The recorder's input: lines of text, with stretches of raw bytes between them. */
#ifndef RECORD_INPUT_H
#define RECORD_INPUT_H

#include <stdalign.h>

#include "base/buffer.h"

enum { INPUT_BUFFER_BYTES = 128 * 1024, MAX_LINE_MEGABYTES = 64 };

/* Set the first two in a zeroed one. */
typedef struct {
    /* Fills in some bytes, as read() does, or returns 0 at the end. */
    size_t (*fill)(void *context, uint8_t *into, size_t room);
    void *context;

    uint64_t line_number; /* of the last line read */
    size_t start, end;
    bool after_return; /* the last line ended in CR, so an LF now belongs to it */
    alignas(16) uint8_t bytes[INPUT_BUFFER_BYTES];
} input;

typedef enum { LINE_READ, LINE_TOO_LONG, LINE_NONE } line_result;

/* Replaces `line` by the next one, without its LF, CRLF or CR. One that is too long is skipped. */
line_result input_line(input *from, buffer *line);

/* A stretch of raw bytes that a line announced. */
typedef struct {
    input *from;
    uint64_t left;
} attachment;

/* Takes whole units of `unit` bytes, up to `max_bytes`, at least one. They are aligned to the unit
 * if that is a power of two up to 16, and borrowed until the next call. The span is empty if no
 * whole unit is left.
 */
span attachment_take(attachment *rest, size_t unit, size_t max_bytes);

/* Appends exactly `size` bytes, or returns false. */
bool attachment_read(attachment *rest, size_t size, buffer *out);

/* Passes over what is left. Returns false if the input ended first. */
bool attachment_finish(attachment *rest);

#endif
