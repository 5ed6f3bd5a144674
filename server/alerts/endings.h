/* Decides when a trial has crashed or finished. */
#ifndef ALERTS_ENDINGS_H
#define ALERTS_ENDINGS_H

#include "alerts/watched.h"

typedef struct {
    bool is_over;  /* it is known to have ended, so its silence is no news */
    double due_s;  /* the monotonic time until which an ending has to stand, or infinity */
    size_t untold; /* the run whose ending is to be told now, or the count of runs */
} trial_ending;

/* Notes a run's outcome. Its arrivals must be up to date. */
void endings_take_in(run_alerts *said, const run_view *view, const alert_rules *rules,
                     double now_s);

trial_ending endings_survey(const watched_trial *runs, const alert_rules *rules, double now_s);

/* Raises the alert that the survey found due, if any. */
void endings_tell(const watched_trial *runs, const trial_ending *found, const alert_rules *rules);

#endif
