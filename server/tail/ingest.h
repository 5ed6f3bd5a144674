/* Turns one file's events into points and facts. It knows nothing of how the bytes were read. */
#ifndef TAIL_INGEST_H
#define TAIL_INGEST_H

#include "base/map.h"
#include "store/batch.h"
#include "store/selection.h"

typedef struct {
    source *target;            /* borrowed */
    const name_filter *wanted; /* borrowed: see tail_options */
    file_facts facts;          /* the notices and the byte counts are left to the caller */

    /* The first place where a tag's steps repeat or go back. */
    label *disordered_tag;
    int64_t step_before_disorder, step_of_disorder;
    uint64_t disorder_offset;

    map tags;                   /* by name */
    struct tag_state *last_tag; /* of the previous value */
    uint64_t value_count;
} ingest;

static inline ingest ingest_start(source *target, const name_filter *wanted) {
    return (ingest){.target = target, .wanted = wanted};
}

/* `memory` is that of the decoder which yielded the event. */
void ingest_event(ingest *state, const event *decoded, uint64_t offset, arena *memory,
                  batch *points);

void ingest_free(ingest *state);

#endif
