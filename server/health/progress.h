/* How far a run has got, and how fast it goes. */
#ifndef HEALTH_PROGRESS_H
#define HEALTH_PROGRESS_H

#include "health/trial.h"

/* Each is NaN if it is not known. */
typedef struct {
    double total_steps, steps_per_second;
    double eta_seconds; /* known only while the run is active */
} progress;

/* `total_steps` is what the user has said, or 0. */
progress progress_of(const trial *judged, size_t run_index, int64_t total_steps);

/* These are the series that it goes by. The counter is the longest of the scalars that count the
 * run's steps, or NULL.
 */
const trial_series *progress_counter(const trial *judged, size_t run_index);
bool progress_counts_epochs(const series_view *view);

#endif
