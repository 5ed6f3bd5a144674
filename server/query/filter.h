/* Which points of a series a query is about. */
#ifndef QUERY_FILTER_H
#define QUERY_FILTER_H

#include "query/view.h"

typedef enum { AXIS_STEP, AXIS_TIME, AXIS_RELATIVE } axis;

typedef struct {
    axis x;
    int64_t min_step, max_step; /* inclusive, as are the two below */
    double min_time, max_time;  /* on the axis: relative if that is */
    bool superseded;            /* the superseded points, in place of those that count */
} point_filter;

/* Every point that counts. */
point_filter filter_all(void);

/* Where a time lies on the filter's axis. */
static inline double filter_place(const point_filter *filter, const series_view *view,
                                  double time) {
    return time_key(time) - (filter->x == AXIS_RELATIVE ? view->run_start : 0);
}

/* Whether a step of the segment is superseded exactly if the filter wants those. */
static inline bool filter_on_side(const point_filter *filter, const segment_view *part,
                                  int64_t step) {
    return (standing_cuts(&part->stands, step) ||
            standing_has_replaced(&part->stands, step, step)) == filter->superseded;
}

/* `position` is the point's index in its segment. */
static inline bool filter_passes(const point_filter *filter, const series_view *view,
                                 const segment_view *part, const point *at, uint64_t position) {
    double time = filter_place(filter, view, at->time);

    return filter_on_side(filter, part, at->step) && position >= part->skip &&
           at->step >= filter->min_step && at->step <= filter->max_step &&
           time >= filter->min_time && time <= filter->max_time;
}

typedef enum { PASSES_NONE, PASSES_SOME, PASSES_ALL } coverage;

/* What a chunk's summary tells of its points. PASSES_SOME means that they must be looked at. */
coverage filter_coverage(const point_filter *filter, const series_view *view,
                         const segment_view *part, size_t chunk_index);

#endif
