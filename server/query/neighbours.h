/* Finds the points just outside a filter's range, through which a line enters and leaves it. */
#ifndef QUERY_NEIGHBOURS_H
#define QUERY_NEIGHBOURS_H

#include "query/scan.h"

typedef enum { SIDE_BEFORE, SIDE_AFTER } range_side;

typedef struct {
    point at;
    number place;    /* on the filter's axis */
    double smoothed; /* NaN without smoothing, or at a non-finite point */
} neighbour;

/* Returns false if that side has no point. Of several in one place, it takes the last written
 * before the range, and the first written after it. It sees the points that the view skips, too.
 * The scan must be started anew afterwards.
 */
bool neighbour_find(scan *walk, const series_view *view, const point_filter *filter,
                    range_side side, double smoothing, neighbour *found);

#endif
