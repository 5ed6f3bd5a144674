/* One thing that is wrong with a run. */
#ifndef HEALTH_FINDING_H
#define HEALTH_FINDING_H

#include "query/view.h"
#include "sample/role.h"

/* Each has a rule, in rules.c. Among findings of one time, they stand in this order: only
 * non-finite points know their place in the file, and damage is dated by the event before it.
 */
typedef enum {
    FINDING_NONFINITE,
    FINDING_EXPLODING,
    FINDING_DAMAGED,
    FINDING_KIND_COUNT
} finding_kind;

/* Mixed precision overflows for a step or two by design. This many in a row is no blip. */
enum { MIN_LASTING = 3 };

/* The non-finite points that a series ends in, with no finite one among them. */
typedef struct {
    uint64_t count;
    double last_time;

    /* If there are MIN_LASTING or more: the times of the third, and of the third from the end. */
    double became_lasting, lasting_from;
} bad_streak;

/* Owns its labels and its message. */
typedef struct {
    finding_kind kind;
    bool is_error;
    label *tag; /* NULL, and no step, if it is about a file */
    tag_role role;
    int64_t step;
    double time; /* NaN if unknown */
    bool has_value, has_previous;
    number value, previous; /* a scalar's, and its last finite one before */
    bad_streak ending;      /* of an error */
    char *message;
    size_t brief_size; /* this much of the message says what happened at the step */

    /* Its place in file order, for findings of the same time. */
    label *file;
    uint64_t order;
} finding;

typedef LIST(finding) finding_list;

#endif
