/* Where every format puts what it reads of one file. The sink turns samples into points of the
 * right segments, keeps the limits, and writes the notices. It knows nothing of how bytes are read.
 *
 * An `offset` is the place in the file of the event at hand.
 */
#ifndef LOAD_SINK_H
#define LOAD_SINK_H

#include "load/damage.h"
#include "load/doubts.h"
#include "load/landmarks.h"
#include "load/tags.h"
#include "sample/sample.h"
#include "store/batch.h"

enum {
    MAX_TAG_BYTES = 65536,
    MAX_SERIES_PER_FILE = 250000,
    MAX_RESTARTED_SEGMENTS_PER_FILE = 500000,
};

/* The file that a sink is for. All is borrowed. */
typedef struct {
    store *data;
    const char *path, *run_name;
    bool is_silent; /* notices are kept, but not logged */
} sink_origin;

/* How often a limit was passed. */
typedef struct {
    uint64_t count;
    uint64_t offset; /* of the first time, as is the time */
    double time;
} excess;

/* The first place where a tag's steps repeat or go back. */
typedef struct {
    const label *tag; /* NULL if there is none */
    int64_t step_before, step;
    uint64_t offset, line;
} disorder;

typedef struct {
    label *tag; /* borrowed from the table */
    sample_kind kind;
} borrowed_kind;

typedef struct resting_tag resting_tag;

typedef struct {
    sink_origin origin;
    source *target;   /* the caller's to attach and to remove */
    file_facts facts; /* the notices and the byte counts are left to the caller */
    landmarks marks;  /* the format adds them as it reads */
    tag_table tags;
    resting_tag *resting; /* in their place: see rest.h */
    uint64_t value_count;
    size_t series_count, segment_count;
    LIST(borrowed_kind) borrowed;

    /* Moves on whenever an event like an earlier one may now go elsewhere or mean another thing. */
    uint64_t generation;

    uint64_t line; /* of a text log, or 0 */
    damage_list damaged;
    doubt_list doubts;
    disorder disordered;
    excess long_tags, excess_series, excess_restarts, excess_hparams, too_new;
} sink;

/* It gets a new source. */
sink sink_start(sink_origin origin);
void sink_free(sink *into);

/* How many bytes of the file make a turn, where `usual` would with few tags. A commit costs time
 * for each series, so a file with thousands gets longer turns.
 */
static inline uint64_t sink_turn_bytes(const sink *into, uint64_t usual) {
    enum { SERIES_PER_USUAL_TURN = 2000 };
    return usual + usual * into->series_count / SERIES_PER_USUAL_TURN;
}

/* Every event has this called first. */
static inline void sink_note_time(sink *into, double time, uint64_t offset) {
    if (timeline_add(&into->facts.times, time))
        into->facts.last_time_offset = offset;
}

/* A text log says this too. */
static inline void sink_note_line(sink *into, uint64_t line) {
    into->line = line;
}

/* The file says that training begins again from here. */
void sink_note_start(sink *into, moment at);

/* The file says how its training ended. That holds until sink_add is given another value. */
void sink_note_outcome(sink *into, const outcome *ending);

/* Counts a value that was left out, as a later version of tailboard wrote it. */
void sink_skip_newer(sink *into, uint64_t offset);

/* NULL for a tag that is past a limit. Its value then counts as skipped. */
tag_state *sink_find_tag(sink *into, span name, uint64_t offset);

/* The file says what kind a tag is, apart from its values. If that comes with the tag's first
 * value, the run's other files may borrow it.
 */
void sink_declare_kind(sink *into, tag_state *tag, sample_kind kind);

/* For a value whose meaning depends on such a declaration: if this file has made none, the tag gets
 * that of the run's other files. A writer may declare a tag once, and then go on in a new file.
 */
void sink_borrow_kind(sink *into, tag_state *tag);

/* False once the other files say otherwise than they did. The file must then be read again. */
bool sink_borrowed_kinds_hold(const sink *into);

/* `index` is the value's place in its event. */
void sink_add(sink *into, batch *points, tag_state *tag, const sample *value, moment at,
              uint64_t offset, size_t index);

/* Counts hyperparameters that were left out of `facts` for their number. */
void sink_skip_hparams(sink *into, uint64_t offset, size_t count);

/* Gives up the bytes from `start` to `end`. The cause is static. */
void sink_add_damage(sink *into, uint64_t start, uint64_t end, const char *cause);

/* Says why something on a line of a text log is left out. */
void sink_add_doubt(sink *into, uint64_t line, const char *cause);

/* Logs the notice unless the sink is silent, and frees it. */
void sink_log_notice(const sink *into, notice made);

/* Logs what was logged as the damage and the doubts were found, for a sink from the cache. */
void sink_log_again(const sink *into);

/* Adds the notices about doubts, limits and the order of steps. */
void sink_report(const sink *into, notice_list *notices);

/* The rest lets a format's hot loop do sink_add's work for scalars. */

/* Where the tag's scalars go while `generation` stays as it is, or NULL if that is not settled. */
track *sink_scalar_track(const sink *into, tag_state *tag);

void sink_note_disorder(sink *into, track *open, int64_t step, uint64_t offset);

/* Different tracks need not come in the order of their offsets. */
static inline void sink_note_step(sink *into, track *open, int64_t step, uint64_t offset) {
    if (step <= open->last_step && (!into->disordered.tag || offset < into->disordered.offset) &&
        !open->may_repeat)
        sink_note_disorder(into, open, step, offset);
    open->last_step = step;
}

#endif
