/* Walks a series backwards from its newest point.
 *
 * Concurrent writers' segments are merged by time, so "the end of a series" is what was written
 * last, whichever file it went to. Within a segment, file order holds. A point that was logged
 * aside, in the middle of a curve, comes last.
 */
#ifndef QUERY_BACKSCAN_H
#define QUERY_BACKSCAN_H

#include "query/filter.h"

typedef struct {
    const series_view *view; /* borrowed */
    point_filter filter;
    struct lane *lanes; /* one for each segment */
    struct lane **heap; /* those with points left; the one with the newest is first */
    size_t heap_count;
} backscan;

void backscan_start(backscan *walk, const series_view *view, const point_filter *filter);

/* Returns false once there is no older point. */
bool backscan_next(backscan *walk, located_point *found);

/* If the walk is between two chunks, passes over those in which at least a `share` of the points
 * are non-finite, but for the oldest of them. Returns what it passed over.
 */
summary backscan_skip_nonfinite(backscan *walk, double share);

void backscan_free(backscan *walk);

/* The newest point that counts. Returns false if there is none. */
bool backscan_newest(const series_view *view, point *newest);

/* Narrows a view to the newest `count` points that pass the filter. */
void backscan_keep_newest(series_view *view, const point_filter *filter, uint64_t count);

#endif
