#include "formats/tfevents/turn.h"

#include <errno.h>

#include "formats/tfevents/ingest.h"
#include "formats/tfevents/intact.h"
#include "formats/tfevents/lookahead.h"

enum {
    READ_AHEAD_BYTES = 128 << 10, /* stays in the processor's cache */
    CHECK_AHEAD_BYTES = 4 << 10,
    TURN_BYTES = 32 << 20, /* about ten milliseconds */
    MIN_LOOKAHEAD_BYTES = 4 << 20,
};

/* All that a turn works with. */
typedef struct {
    tfevents_state *file;
    tfevents_scratch *scratch;
    sink *into;
    batch *points;
    uint64_t start; /* how far the file had been looked at before */
    turn_result result;
} reading;

/* How far the file has been looked at. */
static uint64_t examined(const tfevents_state *file) {
    return file->search.searched > file->offset ? file->search.searched : file->offset;
}

/* Where the turn is over. That moves on as it meets more tags. */
static uint64_t limit_of(const reading *now) {
    return now->start + sink_turn_bytes(now->into, TURN_BYTES);
}

static void give_up_until(reading *now, uint64_t end, const char *cause) {
    sink_add_damage(now->into, now->file->offset, end, cause);
    now->file->offset = end;
}

static void decode_record(reading *now, span framed, uint64_t offset) {
    event_decoder *decoder = &now->scratch->decoder;
    span bytes = {framed.data + RECORD_HEADER_BYTES, framed.size - RECORD_FRAME_BYTES};
    event decoded;

    if (event_decode(decoder, bytes, &decoded) &&
        ingest_event(now->into, now->points, &decoded, offset, &decoder->memory)) {
        repeats_learn(&now->scratch->usual, now->into, framed, &decoded, now->points);
        return;
    }

    now->file->has_lacked_memory |= decoder->memory.is_spent && !decoder->memory.is_over_budget;
    sink_add_damage(
        now->into, offset, offset + framed.size,
        RECORD_CAUSES[decoder->memory.is_spent ? CAUSE_UNPACKS_TOO_LARGE : CAUSE_NO_EVENT]);
}

/* They must be whole and intact. A record's checksum stands for all of it, so that of the last is
 * the landmark.
 */
static void take_records(reading *now, span records) {
    uint64_t offset = now->file->offset;
    if (!records.size)
        return;

    for (size_t done = 0; done < records.size;) {
        done += repeats_follow(&now->scratch->usual, now->into, span_after(records, done),
                               offset + done, now->points);
        if (done == records.size)
            break;

        span framed = record_at_front(records.data + done);
        decode_record(now, framed, offset + done);
        done += framed.size;
    }

    now->file->offset += records.size;
    now->file->search.searched = 0;
    landmarks_add(&now->into->marks, now->file->offset - RECORD_FOOTER_BYTES,
                  span_after(records, records.size - RECORD_FOOTER_BYTES));
}

static void read_with_help(reading *now, const turn *given) {
    uint64_t end = limit_of(now) < given->file_size ? limit_of(now) : given->file_size;
    lookahead *ahead = end > now->file->offset + MIN_LOOKAHEAD_BYTES
                           ? lookahead_start(given->fd, now->file->offset, end)
                           : NULL;
    if (!ahead)
        return;

    for (span records; (records = lookahead_next(ahead)).size;)
        take_records(now, records);
    lookahead_finish(ahead);
}

/* Moves on to the next header. Without one, damage stays open and is tried again, and an incomplete
 * record waits. With one, that record was torn, and its writer has gone on.
 */
static record_status pass_bad_record(reading *now, record_status fault, const record *bad) {
    tfevents_state *file = now->file;
    const char *cause;
    record_status status = salvage_skip(&file->search, &now->scratch->records, file->offset, bad,
                                        limit_of(now), &cause);

    if (status == RECORD_OK)
        give_up_until(now, file->search.searched, cause);
    else if (status == RECORD_INCOMPLETE && fault == RECORD_DAMAGED)
        now->result.damage = cause;
    return status;
}

/* Returns whether it stopped only because its turn was over. */
static bool read_records(reading *now) {
    record_reader *records = &now->scratch->records;

    while (now->file->offset < limit_of(now)) {
        record found;
        record_status status = record_read(records, now->file->offset, &found);
        if (status == RECORD_OK) {
            take_records(now, record_framed(&found));
            take_records(now, intact_records(record_peek(records, now->file->offset)));
            continue;
        }
        if (status == RECORD_TOO_LARGE) {
            now->file->has_lacked_memory |= records->lacked_memory;
            give_up_until(now, found.end, RECORD_CAUSES[CAUSE_TOO_LARGE]);
            continue;
        }

        if (status == RECORD_DAMAGED || (status == RECORD_INCOMPLETE && found.end))
            status = pass_bad_record(now, status, &found);
        if (status == RECORD_IO_ERROR)
            now->result.error = errno;
        if (status != RECORD_OK)
            return !now->result.error && examined(now->file) >= limit_of(now);
    }
    return true;
}

/* Whether bytes that were given up have become something else. */
static bool has_healed(tfevents_state *file, record_reader *records, const turn *given) {
    if (given->has_changed)
        salvage_doubt(&file->search);
    record_reader_open(records, given->fd, given->file_size, CHECK_AHEAD_BYTES);
    return !file->last.has_more && salvage_finds_change(&file->search, records, file->offset);
}

/* Damage at the end may be a large record, so it is tried again only at salvage's pace. */
static bool must_wait(const tfevents_state *file, const turn *given) {
    return !given->has_changed && !file->last.has_more && file->last.damage && !file->last.error &&
           examined(file) > file->offset;
}

turn_result tfevents_read_turn(void *state, void *scratch, const turn *given) {
    reading now = {.file = state, .scratch = scratch, .into = given->into, .points = given->points};

    if (has_healed(now.file, &now.scratch->records, given))
        return (turn_result){.has_healed = true};
    if (must_wait(now.file, given))
        return now.file->last;

    record_reader_open(&now.scratch->records, given->fd, given->file_size, READ_AHEAD_BYTES);
    now.start = examined(now.file);
    repeats_forget(&now.scratch->usual, now.into);
    if (given->has_spare_core && now.start == now.file->offset)
        read_with_help(&now, given);
    now.result.has_more = read_records(&now);
    now.result.taken = now.file->offset;
    now.result.examined = examined(now.file);
    now.result.may_heal = salvage_has_doubts(&now.file->search);
    now.file->last = now.result;
    return now.result;
}

void tfevents_archive_state(void *state, sink *into, archive *kept) {
    tfevents_state *file = state;

    archive_require(kept, !file->has_lacked_memory);
    archive_value(kept, &file->offset);
    salvage_archive(&file->search, kept);
    damage_archive(&into->damaged, kept, RECORD_CAUSES);
}

void tfevents_free_state(void *state) {
    salvage_free(&((tfevents_state *)state)->search);
}

void tfevents_free_scratch(void *scratch) {
    tfevents_scratch *used = scratch;

    record_reader_free(&used->records);
    event_decoder_free(&used->decoder);
    repeats_free(&used->usual);
}
