/* The blow-up, apart from its finding: before a NaN it is evidence instead. */
#ifndef HEALTH_RULES_BLOWUP_H
#define HEALTH_RULES_BLOWUP_H

#include "health/setback.h"
#include "health/trial.h"

/* The training loss that has blown up, or NULL. */
trial_series *blowup_find(trial *judged, setback *found);

#endif
