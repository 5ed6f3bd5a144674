/* The thread that keeps every run's alerts up to date. It looks only at runs that changed or whose
 * time has come, and sleeps otherwise.
 */
#ifndef HEALTH_SENTRY_H
#define HEALTH_SENTRY_H

#include "health/alerts.h"

typedef struct sentry sentry;

/* Alerts are delivered on the sentry's thread. Returns NULL, with the reason logged. */
sentry *sentry_start(store *data, monitor *verdicts, alert_rules rules);

/* Whether something was written while it watched, and every run is quiet now. */
bool sentry_saw_it_all_go_quiet(sentry *watcher);

/* Close the store first. Accepts NULL. */
void sentry_stop(sentry *watcher);

#endif
