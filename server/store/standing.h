/* How a segment stands among the others of its series. store/settle.h works that out. */
#ifndef STORE_STANDING_H
#define STORE_STANDING_H

#include <stdint.h>

#include "base/list.h"

typedef struct {
    /* Its points are superseded from step `cutoff` on if it is cut, and at each replaced step. */
    int64_t cutoff;
    LIST(int64_t) replaced; /* in rising order */
    bool is_cut;

    bool is_continued; /* a later segment goes on from it, so its end is no writer's end */
    bool is_aside;     /* it repeats one step from the middle of a curve, and is no part of that */
    double clock_offset; /* add it to a time to compare that with another segment's */
} standing;

static inline int standing_compare_steps(const void *step, const void *item) {
    return COMPARE(*(const int64_t *)step, *(const int64_t *)item);
}

/* Whether a single step is replaced in the range, ends included. */
static inline bool standing_has_replaced(const standing *of, int64_t low_step, int64_t high_step) {
    size_t index;

    if (!of->replaced.count)
        return false;
    list_search(&of->replaced, &low_step, standing_compare_steps, &index);
    return index < of->replaced.count && of->replaced.items[index] <= high_step;
}

static inline bool standing_cuts(const standing *of, int64_t step) {
    return of->is_cut && step >= of->cutoff;
}

#endif
