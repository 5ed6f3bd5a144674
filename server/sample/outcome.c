#include "sample/outcome.h"

#include <stdlib.h>

#include "base/memory.h"

/* A dying program flushes its other logs, and Slurm gives a job half a minute after its notice. */
static const double LAST_WRITES_S = 2, LAST_WRITES_AFTER_NOTICE_S = 35;

const char *outcome_kind_name(outcome_kind kind) {
    static const char *const names[] = {"none",   "finished",    "failed",
                                        "killed", "interrupted", "stopped"};
    return names[kind];
}

outcome_kind outcome_kind_named(span name) {
    outcome_kind kind = OUTCOME_STOPPED;

    while (kind && !span_equal(name, span_of(outcome_kind_name(kind))))
        kind--;
    return kind;
}

bool outcome_stands_after(const outcome *ending, double time) {
    bool is_notice = ending->kind == OUTCOME_KILLED && !ending->is_recorded && !ending->signal;

    return !(ending->time > 0) ||
           !(time > ending->time + (is_notice ? LAST_WRITES_AFTER_NOTICE_S : LAST_WRITES_S));
}

outcome outcome_copy(const outcome *from) {
    outcome copy = *from;

    copy.message = from->message ? must_strdup(from->message) : NULL;
    return copy;
}

void outcome_free(outcome *ending) {
    free(ending->message);
    *ending = (outcome){0};
}
