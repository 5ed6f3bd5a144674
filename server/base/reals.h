/* Sums and equal bins that stay finite for any finite doubles, however large. A diverging run
 * passes through such values, which is when its figures matter most.
 */
#ifndef BASE_REALS_H
#define BASE_REALS_H

#include <math.h>
#include <stddef.h>

/* A weighted sum. A zeroed one is empty. */
typedef struct {
    double weight;
    double ordinary;
    double huge; /* the values from TOTAL_HUGE up, divided by TOTAL_SCALE */
} total;

#define TOTAL_HUGE 0x1p896
#define TOTAL_SCALE 0x1p128

static inline void total_add(total *sum, double value, double weight) {
    sum->weight += weight;
    if (fabs(value) < TOTAL_HUGE)
        sum->ordinary += value * weight;
    else
        sum->huge += value / TOTAL_SCALE * weight;
}

static inline void total_merge(total *sum, const total *other) {
    sum->weight += other->weight;
    sum->ordinary += other->ordinary;
    sum->huge += other->huge;
}

/* NaN if the sum is empty, or if NaN was added. */
static inline double total_mean(const total *sum) {
    if (sum->weight == 0)
        return NAN;
    return sum->ordinary / sum->weight + sum->huge / sum->weight * TOTAL_SCALE;
}

/* Edge `index`, from 0 to `bins`, of equal bins between `low` and `high`. */
static inline double bin_edge(double low, double high, size_t bins, size_t index) {
    if (index == bins)
        return high;

    double half_offset = (high / 2 - low / 2) / (double)bins * (double)index;
    return fmin(low + half_offset + half_offset, high);
}

/* The bin that holds `value`, by the edges of bin_edge. What lies outside goes to an end bin. */
static inline size_t bin_index(double low, double high, size_t bins, double value) {
    double position = (value / 2 - low / 2) / (high / 2 - low / 2) * (double)bins;
    size_t index = position >= (double)bins ? bins - 1 : position > 0 ? (size_t)position : 0;

    if (index > 0 && value < bin_edge(low, high, bins, index))
        return index - 1;
    if (index + 1 < bins && low < high && value >= bin_edge(low, high, bins, index + 1))
        return index + 1;
    return index;
}

#endif
