/* One thing that is wrong with a run. */
#ifndef HEALTH_FINDING_H
#define HEALTH_FINDING_H

#include "store/view.h"

typedef enum { FINDING_NONFINITE, FINDING_DAMAGED } finding_kind;

/* Borrows its names from the run_view that it was found in. */
typedef struct {
    finding_kind kind;
    bool is_error;
    const char *tag; /* NULL, and no step, if it is about a file */
    int64_t step;
    double time; /* NaN if unknown */
    bool has_value, has_previous;
    number value, previous; /* a scalar's, and its last finite one before */
    char *message;          /* owned */

    /* Its place in file order, for findings of the same time. */
    const char *file;
    uint64_t order;
} finding;

typedef LIST(finding) finding_list;

#endif
