/* Decides when a run's changing verdict is worth telling someone. It reads no clock and does no
 * I/O: alerter.h drives it. docs/headless.md has the rules.
 */
#ifndef ALERTS_DECIDE_H
#define ALERTS_DECIDE_H

#include "alerts/alert.h"
#include "health/verdict_cache.h"

typedef struct {
    /* For cancelling a job: only points that were written while we watched can make a divergence.
     * Otherwise any change of the verdict can, such as a run going quiet on a NaN.
     */
    bool only_new_points;
    double began;        /* the wall time at which watching did */
    const char *dot_run; /* what messages call the run named "." */
    void (*deliver)(void *context, const alert *raised);
    void *context;
} alert_rules;

/* What has been said of one run. A zeroed one has not seen the run yet. */
typedef struct {
    bool is_known;
    double old_until;     /* events up to this time were there before we watched */
    bool has_old_trouble; /* it had diverged by then, and has not recovered since */
    bool is_announced;    /* as diverged */
    bool is_active, has_new_events;
    bool is_ahead; /* it is being written by a fast clock: not active, but not quiet either */
    uint64_t revision;
    double newest_time, rewritten_until;
    double suspect_since; /* when it was first seen diverged, while that has not held; or 0 */
    double due;           /* when to look again even if no file changes, or infinity */
} run_alerts;

void alerts_update(run_alerts *said, const report *latest, const alert_rules *rules, double now);

#endif
