/* The statistics of some points. Chunks, buckets and whole series all use this one type, so a query
 * can merge a chunk's summary where it would otherwise add the chunk's points.
 */
#ifndef STORE_SUMMARY_H
#define STORE_SUMMARY_H

#include "base/reals.h"
#include "store/point.h"

typedef struct {
    number value; /* infinite while there is none */
    int64_t step; /* of the first point that has it */
} extreme;

typedef struct {
    uint64_t count;
    uint64_t nonfinite;           /* points that are or hold a non-finite number */
    double nan, pos_inf, neg_inf; /* the numbers themselves; NaN if unknown */
    total finite;
    extreme min, max;
    int64_t low_step, high_step;
    double low_time, high_time; /* a NaN time counts as -Inf */
} summary;

summary summary_empty(void);

/* `payloads` is NULL for scalars. Adding points in one call or in many gives the same bits. */
void summary_add(summary *sum, const point *points, const payload *payloads, size_t count);

/* `later` covers points that come after those of `sum`. */
void summary_merge(summary *sum, const summary *later);

/* NaN if there is no finite value, or if a writer left it unknown. */
number summary_mean(const summary *sum);

static inline bool summary_has_finite(const summary *sum) {
    return sum->finite.weight > 0;
}

#endif
