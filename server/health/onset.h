/* Finds the very point at which something began, within cells of a curve that each hold many.
 * Values are as the curve has them, so a score is flipped.
 */
#ifndef HEALTH_ONSET_H
#define HEALTH_ONSET_H

#include "health/trial.h"

/* The first point of a cell that is above the threshold. */
moment onset_of_jump(trial *judged, const trial_series *of, const cell *within, double threshold);

/* The point of these cells from which most are above the threshold. */
moment onset_of_rise(trial *judged, const trial_series *of, const cell *first, const cell *last,
                     double threshold);

#endif
