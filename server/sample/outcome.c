#include "sample/outcome.h"

#include <stdlib.h>

#include "base/memory.h"

const char *outcome_kind_name(outcome_kind kind) {
    static const char *const names[] = {"none",   "finished",    "failed",
                                        "killed", "interrupted", "stopped"};
    return names[kind];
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
