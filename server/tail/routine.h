/* The hot loop of loading: it ingests the records that repeat earlier ones, with no decoding.
 *
 * A training loop logs the same tags in the same order at every step. So each record of scalars
 * leaves a stencil, with the places where its values went and the record that came next. For as
 * long as the file keeps to that routine, a record costs one comparison and its checksum.
 *
 * A routine lasts for one batch, so the files of a sweep keep no memory for theirs.
 */
#ifndef TAIL_ROUTINE_H
#define TAIL_ROUTINE_H

#include "tail/ingest.h"
#include "tfevents/crc32c.h"

/* A zeroed routine needs routine_forget before its first use. */
typedef struct {
    arena memory;
    map habits;
    struct habit *last;    /* of the latest record that had one */
    uint64_t generation;   /* of the ingest, when the habits were learnt */
    uint64_t record_count; /* of all that routine_follow has ever taken */
} routine;

/* Call it for each new batch. */
void routine_forget(routine *known, const ingest *state);

/* Both functions take bytes from a record_reader, and may read its padding. */

/* Call it after each ingest_event, with the event's whole record. */
void routine_learn(routine *known, ingest *state, span framed, const event *decoded, batch *points);

/* Ingests records from the front of `bytes`, which lie at `offset` in the file, for as long as they
 * are whole, intact and as expected. Returns how many bytes that was.
 */
size_t routine_follow(routine *known, ingest *state, span bytes, uint64_t offset,
                      crc32c_function *crc, batch *points);

void routine_free(routine *known);

#endif
