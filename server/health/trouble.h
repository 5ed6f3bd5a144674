/* The non-finite points that a series ends in, and where that trouble began. */
#ifndef HEALTH_TROUBLE_H
#define HEALTH_TROUBLE_H

#include "health/finding.h"

/* A non-finite point, with the point before it. */
typedef struct {
    located_point bad;
    bool has_before;
    point before;
} onset;

typedef struct {
    onset began;
    uint64_t unbroken;     /* how many points at the very end are non-finite; perhaps none */
    int64_t unbroken_from; /* the step of the first of those */
    bool is_mostly_bad;    /* over half of the last points are, though finite ones lie between */
    bad_streak streak;     /* the unbroken points, or all the bad ones if it is mostly bad */
} trouble;

/* Finds the trouble that a writer of the series ends in; of several, the one that began first.
 * Returns false if every writer ends well.
 */
bool trouble_find(const series_view *view, trouble *found);

#endif
