/* Judges a series that has NaN or infinite points: has it diverged, and where did that begin? */
#ifndef HEALTH_NONFINITE_H
#define HEALTH_NONFINITE_H

#include "health/finding.h"
#include "store/scan.h"

/* Returns false if no non-finite point of the series counts. docs/health.md has the rules. */
bool nonfinite_judge(scan *walk, const run_view *owner, const series_view *view, bool is_active,
                     finding *found);

#endif
