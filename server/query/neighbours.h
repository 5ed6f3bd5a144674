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

/* Returns false if that side has no point. Of several in one place, it takes the first written. */
bool neighbour_find(scan *walk, const series_view *view, const point_filter *filter,
                    range_side side, double smoothing, neighbour *found);

#endif
