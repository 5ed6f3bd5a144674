/* Posts alerts for --notify through curl, on a thread of its own and in the order of hook.h.
 *
 * The URL is a secret. curl gets it on its standard input, and what curl says is never shown.
 */
#ifndef ALERTS_NOTIFIER_H
#define ALERTS_NOTIFIER_H

#include "alerts/alert.h"

typedef struct notifier notifier;

/* Why nothing could be posted to the URL, in words that do not show it, or NULL. */
const char *notifier_find_fault(const char *url);

/* Borrows the URL. `timeout_s` is for each try. Returns NULL, with the reason logged. */
notifier *notifier_start(const char *url, double timeout_s);

/* Copies what it needs. `line` is the alert as JSON. Never waits for curl. */
void notifier_submit(notifier *self, const alert *raised, const char *message, const char *line);

/* With `finish`, first posts what is queued, for a limited time. Accepts NULL. */
void notifier_stop(notifier *self, bool finish);

#endif
