/* A large part of a point's contents, such as an image, that is read from its log a piece at a
 * time.
 *
 * So a reply holds one piece, however slow its client, and the system's cache has the only copy of
 * the rest. Each piece is held against a checksum from when the whole was verified.
 */
#ifndef FORMATS_SLICE_H
#define FORMATS_SLICE_H

#include "base/bytes.h"
#include "base/list.h"

enum { SLICE_PIECE_BYTES = 32 * 1024 };

#define SLICE_HAS_CHANGED "the event file has changed since it was read"

typedef struct {
    uint32_t size, checksum;
} slice_piece;

/* A zeroed one has no piece left. */
typedef struct {
    int fd;          /* borrowed */
    uint64_t offset; /* of the next piece */
    LIST(slice_piece) pieces;
    size_t next;
    uint8_t *bytes; /* of the last piece that was read */
} slice;

/* `bytes` are what the file has at `offset`. No piece ends within a character of UTF-8. */
slice slice_new(int fd, uint64_t offset, span bytes);

static inline bool slice_has_more(const slice *of) {
    return of->next < of->pieces.count;
}

/* The next piece, borrowed until the one after. It is empty if the file no longer has it. */
span slice_read(slice *from);

void slice_free(slice *of);

#endif
