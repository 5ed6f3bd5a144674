#include "query/neighbours.h"

#include <float.h>

#include "base/memory.h"

/* Turns the filter to all that lies on one side of its range. Returns false if nothing can. */
static bool turn_outward(point_filter *filter, range_side side) {
    bool is_before = side == SIDE_BEFORE;

    if (filter->x != AXIS_STEP) {
        double low = filter->min_time, high = filter->max_time;
        filter->min_time = is_before ? -DBL_MAX : nextafter(high, INFINITY);
        filter->max_time = is_before ? nextafter(low, -INFINITY) : DBL_MAX;
        return true;
    }

    int64_t low = filter->min_step, high = filter->max_step;
    if (is_before ? low == INT64_MIN : high == INT64_MAX)
        return false;

    filter->min_step = is_before ? INT64_MIN : high + 1;
    filter->max_step = is_before ? low - 1 : INT64_MAX;
    return true;
}

static bool find_in(scan *walk, const series_view *view, const point_filter *filter,
                    range_side side, double smoothing, neighbour *found) {
    point_filter outside = *filter;
    if (!turn_outward(&outside, side))
        return false;

    summary extent = scan_summarize(walk, view, &outside);
    if (!extent.count)
        return false;

    if (filter->x == AXIS_STEP) {
        int64_t step = side == SIDE_BEFORE ? extent.high_step : extent.low_step;
        outside.min_step = outside.max_step = step;
        found->place = number_from_int(step);
    } else {
        double time = side == SIDE_BEFORE ? extent.high_time : extent.low_time;
        outside.min_time = outside.max_time = filter_place(filter, view, time);
        found->place = number_from_double(outside.min_time);
    }

    scan_start(walk, view, &outside, smoothing);
    bool is_found = false;
    while ((!is_found || side == SIDE_BEFORE) && scan_next_points(walk)) {
        size_t index = side == SIDE_BEFORE ? walk->count - 1 : 0;
        found->at = walk->points[index];
        found->smoothed = smoothing == NO_SMOOTHING ? NAN : walk->smoothed[index];
        is_found = true;
    }
    return is_found;
}

bool neighbour_find(scan *walk, const series_view *view, const point_filter *filter,
                    range_side side, double smoothing, neighbour *found) {
    series_view whole = *view;

    whole.segments = must_alloc(view->segment_count * sizeof *whole.segments);
    for (size_t i = 0; i < view->segment_count; i++) {
        whole.segments[i] = view->segments[i];
        whole.segments[i].skip = 0;
    }

    bool is_found = find_in(walk, &whole, filter, side, smoothing, found);
    free(whole.segments);
    return is_found;
}
