/* Reduces scalar series to exact buckets on one shared grid.
 *
 * A chunk that lies within one bucket gives its summary and stays closed, so the cost follows the
 * number of buckets, not of points.
 */
#ifndef QUERY_BUCKETS_H
#define QUERY_BUCKETS_H

#include "query/scan.h"

/* Bucket k covers the axis from k * 2^exponent up to the start of the next. */
typedef struct {
    point_filter filter;
    int exponent;
    double scale; /* 2^-exponent */
    int64_t first_key;
    size_t key_count;
} grid;

typedef struct {
    int64_t key;
    summary figures;
    total smoothed;
} bucket;

typedef LIST(bucket) bucket_list;

/* The finest grid on which the filter's points need at most `max_buckets`. A point whose time is
 * not finite has no place on a time axis, and is left out there.
 */
grid grid_fit(scan *walk, const series_view_list *views, const point_filter *filter,
              size_t max_buckets);

number grid_width(const grid *on);
number grid_start(const grid *on, const bucket *of);

/* A bucket is large, so a fine grid is filled one window of keys at a time. */
enum { WINDOW_KEYS = 16384 };

static inline size_t grid_window_count(const grid *on) {
    return on->key_count ? (on->key_count - 1) / WINDOW_KEYS + 1 : 1;
}

/* Replaces `filled` by the window's buckets that have points, in order. The series must be one of
 * those that the grid was fitted to, or a part of one.
 */
void buckets_fill(bucket_list *filled, scan *walk, const series_view *view, const grid *on,
                  size_t window, double smoothing);

#endif
