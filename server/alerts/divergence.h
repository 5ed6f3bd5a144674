/* Decides when a trial has diverged, and when it has recovered. */
#ifndef ALERTS_DIVERGENCE_H
#define ALERTS_DIVERGENCE_H

#include "alerts/watched.h"

typedef enum { TRIAL_ACTIVE, TRIAL_QUIET, TRIAL_OVER } trial_stage;

/* Notes the errors that a run had when watching began. Its arrivals must have begun. */
void divergence_begin(run_alerts *said, const report *latest, const alert_rules *rules);

/* Returns the monotonic time at which to look again, or infinity. */
double divergence_update(const watched_trial *runs, const alert_rules *rules, trial_stage stage,
                         double now_s);

#endif
