/* What else moved just before a finding began. It says what the logs show, and claims no cause. */
#ifndef HEALTH_EVIDENCE_H
#define HEALTH_EVIDENCE_H

#include "health/trial.h"

/* Fills in the finding's evidence, and may make its advice more exact. `all` has the finding. */
void evidence_gather(trial *judged, finding *found, const finding_list *all);

/* Gives another finding as the evidence. */
void evidence_add_cause(const trial *judged, finding *found, const finding *cause);

/* Whether the learning rate went back up to an earlier value just before a moment of a series. */
bool evidence_rate_restarted(trial *judged, const trial_series *about, moment at);

#endif
