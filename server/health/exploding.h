/* Spots a scalar that has shot up, which is how most divergences begin. */
#ifndef HEALTH_EXPLODING_H
#define HEALTH_EXPLODING_H

#include "health/finding.h"

/* Returns whether the series' last finite value is far beyond those before it. */
bool exploding_judge(const series_view *view, finding *found);

#endif
