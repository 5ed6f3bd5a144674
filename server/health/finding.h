/* One thing that is wrong with a run: a finding, or a note, which changes no state. */
#ifndef HEALTH_FINDING_H
#define HEALTH_FINDING_H

#include "query/view.h"

/* Each has a rule, in rules.c. Rules are applied in this order, so causes come before symptoms. */
typedef enum {
    FINDING_NONFINITE,
    FINDING_BLOWUP,
    FINDING_EXPLODING,
    FINDING_DAMAGED,
    FINDING_CRASHED,
    NOTE_DEAD,
    NOTE_VANISHING,
    NOTE_FROZEN,
    NOTE_ZERO_LOSS,
    NOTE_NOT_LEARNING,
    NOTE_COLLAPSE,
    NOTE_OVERFIT,
    NOTE_SPIKE,
    NOTE_SLOWDOWN,
    FINDING_KIND_COUNT
} finding_kind;

#define FINDING_BIT(kind) (1U << (kind))

/* Mixed precision overflows for a step or two by design. This many in a row is no blip. */
enum { MIN_LASTING = 3 };

/* The bad points that a series ends in. */
typedef struct {
    uint64_t count;
    int64_t first_step;
    double last_time;

    /* Whether they are enough to be no blip: MIN_LASTING non-finite ones, or for a blow-up more
     * than a spike would have. If so, the time at which they became enough, and the time from which
     * there are MIN_LASTING of them.
     */
    bool is_lasting;
    double became_lasting, lasting_from;

    /* The steps of those three times, for points that have no time. */
    int64_t last_step, became_lasting_step, lasting_from_step;
} bad_streak;

/* Something else that moved just before. Owns its labels and its message. */
typedef struct {
    label *run;
    label *tag; /* NULL for a restart */
    int64_t step;
    double time;
    char *message; /* a whole clause */
} evidence;

typedef LIST(evidence) evidence_list;

/* Owns its labels, its message and its evidence. */
typedef struct {
    finding_kind kind;
    bool is_error;
    label *tag; /* NULL, and no step, if it is about a file or the job */
    tag_role role;
    bool is_training_loss;
    int64_t step;
    double time; /* NaN if unknown */
    bool has_value, has_previous;
    number value, previous; /* a scalar's, and its last good one before */
    bad_streak ending;      /* of an error */
    char *message;
    size_t brief_size; /* this much of the message says what happened at the step */

    evidence_list before; /* in time order */
    const char *advice;   /* static; NULL unless this leads its trial's story, or is a crash */

    /* Its place in file order, for findings of the same time. */
    label *file;
    uint64_t order;

    /* While the trial is judged: its run's place there, and its series, or NULL. */
    size_t run_index;
    const struct trial_series *about;
} finding;

typedef LIST(finding) finding_list;

void findings_sort_by_time(finding_list *findings);
void findings_free(finding_list *findings);

#endif
