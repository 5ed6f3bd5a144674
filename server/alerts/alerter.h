/* The thread that keeps every trial's alerts up to date. It looks only at trials that changed or
 * whose time has come, and sleeps otherwise.
 */
#ifndef ALERTS_ALERTER_H
#define ALERTS_ALERTER_H

#include "alerts/decide.h"

typedef struct alerter alerter;

/* Alerts are delivered on the alerter's thread. Returns NULL, with the reason logged. */
alerter *alerter_start(store *data, verdict_cache *verdicts, alert_rules rules);

/* Whether something was written while it watched, and every trial is quiet now. */
bool alerter_saw_it_all_go_quiet(alerter *self);

/* Waits until it has looked at the store as it is now, or until that time of the monotonic clock.
 */
void alerter_catch_up(alerter *self, double deadline_s);

/* Close the store first. Accepts NULL. */
void alerter_stop(alerter *self);

#endif
