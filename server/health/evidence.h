/* What else moved just before a finding began. It says what the logs show, and claims no cause. */
#ifndef HEALTH_EVIDENCE_H
#define HEALTH_EVIDENCE_H

#include "health/trial.h"

/* Fills in the finding's evidence, and may make its advice more exact. `all` has the finding. */
void evidence_gather(trial *judged, finding *found, const finding_list *all);

/* `of` is NULL if it is about no series. Takes over the message. */
void evidence_add(const trial *judged, finding *found, const trial_series *of, moment at,
                  char *message);

/* Whether the learning rate went back up to an earlier value just before a moment of a series. */
bool evidence_rate_restarted(trial *judged, const trial_series *about, moment at);

#endif
