/* How a training ended. */
#ifndef SAMPLE_OUTCOME_H
#define SAMPLE_OUTCOME_H

#include <stdbool.h>

#include "base/bytes.h"

typedef enum {
    OUTCOME_NONE, /* it goes on, or nothing says how it ended */
    OUTCOME_FINISHED,
    OUTCOME_FAILED,      /* by an exception, or with a status other than 0 */
    OUTCOME_KILLED,      /* by the kernel, a scheduler or a signal */
    OUTCOME_INTERRUPTED, /* by its user */
    OUTCOME_STOPPED,     /* by tailboard, as it was told to */
} outcome_kind;

/* A zeroed one is none. */
typedef struct {
    outcome_kind kind;
    bool is_recorded; /* by `tailboard run`, which saw the job end, and not gathered from a log */
    bool has_exit_code;
    int exit_code;
    int signal;    /* 0 if unknown */
    char *message; /* clean text, owned; NULL if unknown */
    double time;   /* 0 if unknown */
} outcome;

const char *outcome_kind_name(outcome_kind kind);

/* OUTCOME_NONE for any other name. */
outcome_kind outcome_kind_named(span name);

static inline bool outcome_is_crash(const outcome *ending) {
    return ending->kind == OUTCOME_FAILED || ending->kind == OUTCOME_KILLED;
}

/* Whether it is still how the training ended, if that logged something at `time`. */
bool outcome_stands_after(const outcome *ending, double time);

outcome outcome_copy(const outcome *from);

/* Leaves it zeroed. */
void outcome_free(outcome *ending);

#endif
