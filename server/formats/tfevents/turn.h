/* Reads the records of an event file, one turn at a time.
 *
 * A record takes the first of three ways that it can: repeats.h, fast_path.h, or protobuf-c. After
 * a bad one, salvage.h finds where to go on.
 */
#ifndef FORMATS_TFEVENTS_TURN_H
#define FORMATS_TFEVENTS_TURN_H

#include "formats/format.h"
#include "formats/tfevents/repeats.h"
#include "formats/tfevents/salvage.h"

typedef struct {
    uint64_t offset; /* of the next record */
    salvage search;
    turn_result last;
    bool has_lacked_memory; /* for a record, which another process might read */
} tfevents_state;

typedef struct {
    record_reader records;
    event_decoder decoder;
    repeats usual;
} tfevents_scratch;

/* These are the members of format.h's table. */
turn_result tfevents_read_turn(void *state, void *scratch, const turn *given);
void tfevents_archive_state(void *state, sink *into, archive *kept);
void tfevents_free_state(void *state);
void tfevents_free_scratch(void *scratch);

#endif
