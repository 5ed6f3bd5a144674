/* The hot loop of loading: it ingests the records that repeat earlier ones, with no decoding.
 *
 * A training loop logs the same tags in the same order at every step. So each record of scalars
 * leaves a pattern: its stencil, the places where its values went, and the pattern that came next.
 * For as long as the file keeps to that order, a record costs one comparison.
 *
 * Patterns last for one batch, so the files of a sweep keep no memory for theirs.
 */
#ifndef FORMATS_TFEVENTS_REPEATS_H
#define FORMATS_TFEVENTS_REPEATS_H

#include "formats/tfevents/event.h"
#include "load/sink.h"

/* A zeroed one needs repeats_forget before its first use. */
typedef struct {
    arena memory;
    map patterns;
    struct pattern *last;  /* of the latest record that had one */
    uint64_t generation;   /* of the sink, when the patterns were learnt */
    size_t series_count;   /* of the sink, for which `memory` has room */
    uint64_t visit_count;  /* see draft */
    uint64_t record_count; /* of all that repeats_follow has ever taken */
} repeats;

/* Call it for each new batch. */
void repeats_forget(repeats *known, const sink *into);

/* Both functions may read RECORD_PADDING past the bytes that they are given. */

/* Call it after each ingest_event, with the event's whole record. */
void repeats_learn(repeats *known, sink *into, span framed, const event *decoded, batch *points);

/* `records` are whole and intact, and lie at `offset` in the file. Ingests them for as long as they
 * are as expected, and returns how many bytes that was.
 */
size_t repeats_follow(repeats *known, sink *into, span records, uint64_t offset, batch *points);

void repeats_free(repeats *known);

#endif
