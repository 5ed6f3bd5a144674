/* What repeats.h keeps of a record, and the two halves of following such patterns. */
#ifndef FORMATS_TFEVENTS_PATTERN_H
#define FORMATS_TFEVENTS_PATTERN_H

#include "formats/tfevents/repeats.h"
#include "formats/tfevents/stencil.h"

/* One value of a stencil. */
typedef struct {
    size_t at;         /* in the record */
    uint64_t bits;     /* which bits of the word there are the value's */
    uint64_t exponent; /* those that are all set in a non-finite value */
    number_type type;
    track *open;
    draft *pending;
} hole;

typedef struct pattern {
    stencil shape;
    struct pattern *next; /* what followed it last time */
    uint64_t key;
    size_t hole_count;
    hole holes[];
} pattern;

/* Some records, one after another. */
typedef struct {
    size_t count, size;
} passage;

/* Records that fit their patterns, and a first part of them that the rest repeats. */
typedef struct {
    const pattern *first;
    passage all, cycle; /* the same if nothing is repeated */
} matched;

/* Finds the records at the front that fit the patterns after `known->last`, and moves that on. It
 * notes their times. `records` lie at `offset` in the file.
 */
matched pattern_match(repeats *known, sink *into, span records, uint64_t offset);

/* Adds their values. */
void pattern_take(const matched *found, const uint8_t *framed, uint64_t offset, sink *into,
                  batch *points);

#endif
