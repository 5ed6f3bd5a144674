/* Turns one file's events into points and facts. It knows nothing of how the bytes were read. */
#ifndef TAIL_INGEST_H
#define TAIL_INGEST_H

#include "store/batch.h"
#include "tail/tags.h"

enum { MAX_TAG_BYTES = 65536, MAX_SEGMENTS_PER_FILE = 250000 };

/* The values that a limit kept out. */
typedef struct {
    uint64_t count;
    uint64_t offset; /* of the first, as is the time */
    double time;
} excess;

/* The first place where a tag's steps repeat or go back. */
typedef struct {
    const label *tag; /* NULL if there is none */
    int64_t step_before, step;
    uint64_t offset;
} disorder;

typedef struct {
    source *target;   /* borrowed */
    file_facts facts; /* the notices and the byte counts are left to the caller */
    tag_table tags;
    uint64_t value_count;
    size_t segment_count;

    /* Moves on whenever a record like an earlier one may now go elsewhere or mean something else.
     */
    uint64_t generation;

    disorder disordered;
    excess long_tags, excess_series, excess_hparams;
} ingest;

static inline ingest ingest_start(source *target, const name_filter *wanted) {
    return (ingest){.target = target, .tags.wanted = wanted};
}

/* `memory` is that of the decoder which yielded the event. */
void ingest_event(ingest *state, const event *decoded, uint64_t offset, arena *memory,
                  batch *points);

/* Where a scalar of the event just ingested went. Returns false unless that is a matter of routine.
 * `*open` is NULL for a tag that is not wanted.
 */
bool ingest_destination(ingest *state, const event_value *value, track **open);

/* Adds the notices about limits and the order of steps. */
void ingest_report(const ingest *state, const char *path, notice_list *notices);

void ingest_free(ingest *state);

/* What every event and every point entails, for routine.h to share. */

static inline void ingest_note_time(file_facts *facts, double time, uint64_t offset) {
    if (timeline_add(&facts->times, time))
        facts->last_time_offset = offset;
}

static inline void ingest_note_step(ingest *state, track *open, int64_t step, uint64_t offset) {
    if (step <= open->last_step && !state->disordered.tag)
        state->disordered = (disorder){open->name, open->last_step, step, offset};
    open->last_step = step;
}

#endif
