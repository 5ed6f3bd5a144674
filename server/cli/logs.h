/* What every command stands on: a store, the tail that feeds it, and the verdicts over it. */
#ifndef CLI_LOGS_H
#define CLI_LOGS_H

#include "alerts/alerter.h"
#include "alerts/hook.h"
#include "alerts/notifier.h"
#include "api/api.h"
#include "cli/options.h"

/* Hears of each alert in place of the log, on the alerter's thread. */
typedef struct {
    void (*hear)(void *context, const alert *raised, const char *message);
    void *context;
} alert_listener;

typedef struct {
    api answers;
    char *dot_run; /* what people are told is the name of the run "." */
    tail_options reading;
    label_list all_runs; /* these two are what logs_narrow has found */
    name_filter related;
    spill_options overflow;
    tail *follower;
    alerter *alerting;
    instant began; /* what was logged before this is no news */
    alert_listener listener;
    hook *on_alert;
    notifier *notify;
    kind_set fail_on;
    atomic_bool has_failed; /* there was an alert of a divergence, or of one of those kinds */
} logs;

/* Borrows the options until logs_close. The store is empty until one of the next three. */
void logs_open(logs *opened, const options *chosen);

/* Has only the needed runs read. Unless only some tags are needed, they bring the rest of their
 * trials with them. */
void logs_narrow(logs *opened, const selection *needed);

/* These return false, with the reason logged. */

/* Returns at once, and keeps the store up to date. */
bool logs_follow(logs *opened);

/* The same, and sends alerts to the log, the event stream, the hook and --notify. From then until
 * logs_close, no thread waits for standard error: see log_start_queue.
 */
bool logs_follow_with_alerts(logs *opened, const options *chosen, bool only_new_points);

/* Loads what is there now. */
bool logs_load_once(logs *opened, bool shows_progress);

/* Waits until all that is in the files now has been read, and its alerts raised. */
void logs_catch_up(logs *opened, double timeout_s);

/* Shows the progress of a long load on standard error. Returns false if a signal came first. */
bool logs_wait_loaded(logs *opened);

/* Logs the paths that are not there, and that there are no event files, if so. `outlook` ends each
 * message. Returns whether all is there.
 */
bool logs_report_absences(logs *opened, const char *outlook);

/* Whether the files hold no readable event at all, as Git LFS pointers do. If so, it is logged. */
bool logs_report_no_events(logs *opened);

/* Prints the body that a route gives, and returns its HTTP status. */
int logs_print_route(logs *opened, const request *asked);

/* With `finish_hook`, alerts that are queued still reach the hook and --notify. */
void logs_close(logs *opened, bool finish_hook);

#endif
