/* Bins any number of values in one pass and fixed memory, counting NaN and the infinities apart.
 *
 * The bins are equal, anchored at 0, and a power of two wide. When values arrive that do not fit,
 * neighbours merge until they do. So every count is exact, with no second look at the values, and a
 * range of values ends up in 128 to 256 bins.
 */
#ifndef SAMPLE_BINNER_H
#define SAMPLE_BINNER_H

#include <stddef.h>
#include <stdint.h>

enum { BINNER_MAX_BINS = 256 };

typedef struct {
    uint64_t finite, nan, pos_inf, neg_inf;
    double min, max, sum, sum_squares; /* of the finite values; the sums may overflow */

    /* Bin i has the values from (first_key + i) * 2^exponent up to the start of the next. */
    int exponent;
    int32_t first_key;
    size_t bins;
    uint64_t counts[BINNER_MAX_BINS];
} binner;

void binner_start(binner *bins);

/* One binner takes floats or doubles, not both. */
void binner_add_floats(binner *bins, const float *values, size_t count);
void binner_add_doubles(binner *bins, const double *values, size_t count);

/* The bins as buckets with right edges, the last of which is the max. A stretch of empty bins is
 * one bucket. Returns how many there are.
 */
size_t binner_buckets(const binner *bins, double limits[BINNER_MAX_BINS],
                      double counts[BINNER_MAX_BINS]);

#endif
