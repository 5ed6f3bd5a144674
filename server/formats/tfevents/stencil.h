/* A whole record of scalars, frame and all, with its time, step and values cut out.
 *
 * A training loop writes the same few records over and over. One that fits a stencil needs no
 * decoding: the decoder would take the same way through it as through the record that the stencil
 * was cut from, and find the new numbers in the holes.
 */
#ifndef FORMATS_TFEVENTS_STENCIL_H
#define FORMATS_TFEVENTS_STENCIL_H

#include "base/lanes.h"
#include "formats/tfevents/event.h"
#include "formats/tfevents/record.h"

/* Records are compared this much at a time. */
typedef unsigned_lanes stencil_block __attribute__((aligned(sizeof(uint64_t))));

enum {
    STENCIL_TIME_AT = RECORD_HEADER_BYTES + 1,
    STENCIL_STEP_AT = STENCIL_TIME_AT + sizeof(double) + 1,
};

_Static_assert(RECORD_PADDING >= sizeof(stencil_block), "the last block may pass the record's end");

typedef struct {
    stencil_block bytes, kept; /* `kept` is zero at the holes */
} stencil_piece;

_Static_assert(_Alignof(stencil_piece) <= _Alignof(max_align_t), "pieces come from an arena");

typedef struct {
    size_t size;        /* of the record */
    uint64_t step_bits; /* which bits of the word at STENCIL_STEP_AT are the step's */
    stencil_piece *pieces, *pieces_end;
} stencil;

/* Returns false if the record is of a form that has no stencil, or if `memory` is spent. */
bool stencil_cut(stencil *made, span framed, const event *decoded, arena *memory);

/* Makes one stencil of several, for their records one after another. `whole` starts with
 * nothing but `pieces`, which are zeroed and have room for two blocks more than all the records.
 */
void stencil_append(stencil *whole, const stencil *next);

/* This verifies the header too, but not the payload's checksum. */
static INLINED bool stencil_fits(const stencil *shape, const uint8_t *framed) {
    const stencil_piece *piece = shape->pieces;
    unsigned_lanes differs = {0};

    do {
        unsigned_lanes bytes;
        memcpy(&bytes, framed, sizeof bytes);
        differs |= (bytes ^ piece->bytes) & piece->kept;
        framed += sizeof bytes;
    } while (++piece < shape->pieces_end);
    return lanes_are_zero(&differs);
}

static inline double stencil_time(const uint8_t *framed) {
    return load_double(framed + STENCIL_TIME_AT);
}

/* Closes the gaps between four of a varint's groups of seven bits. */
static inline uint64_t close_gaps(uint32_t bits) {
    bits -= (bits & 0x7f007f00) >> 1;
    return (bits & 0xffff) | (bits >> 16) << 14;
}

static inline int64_t stencil_step(const stencil *shape, const uint8_t *framed) {
    uint64_t bits = load_u64(framed + STENCIL_STEP_AT) & shape->step_bits;

    return (int64_t)(close_gaps((uint32_t)bits) | close_gaps((uint32_t)(bits >> 32)) << 28);
}

#endif
