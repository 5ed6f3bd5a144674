/* Sorts the text logs of one folder into trainings. A training may have left several copies of its
 * log: one in each checkpoint, a table with a JSON twin, its console's output. It is one run.
 */
#ifndef TAIL_TRAININGS_H
#define TAIL_TRAININGS_H

#include "tail/candidate.h"
#include "tail/folder.h"

typedef struct {
    candidate *file;
    char *path;            /* owned */
    const folder *home;    /* that it counts as lying in; NULL for a path that the user gave */
    const char *home_run;  /* that folder's run name */
    bool is_asked_for;     /* by the user, so it is read even beside a copy */
    bool is_beside_events; /* which have the home's run name */

    /* Set by trainings_sort. */
    char *run_name; /* owned */
    bool is_read;   /* and not a copy */
} text_log;

/* The logs must have one home. It reorders them, so that each training's lie together, the one that
 * is read first.
 */
void trainings_sort(text_log *logs, size_t count);

/* How long a file's name is, less its extension. */
size_t stem_size(const char *file_name);

static inline syntax_kind syntax_of(const text_log *log) {
    return log->file->as_log->shape.syntax;
}

#endif
