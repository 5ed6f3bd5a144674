/* What is remembered of each run, and what the deciding of alerts is given.
 *
 * Alerts are about trials, but runs join a trial, leave it and are renamed. So each run carries its
 * own copy of what has been said of its trial, and the copies are merged at every look.
 */
#ifndef ALERTS_WATCHED_H
#define ALERTS_WATCHED_H

#include "alerts/alert.h"
#include "alerts/arrivals.h"
#include "alerts/kinds.h"

typedef struct {
    /* For cancelling a job: only points that were written while we watched can make a divergence.
     * Otherwise any change of the verdict can, such as a run going quiet on a NaN.
     */
    bool only_new_points;
    bool has_own_job; /* which writes by our clock, and began when watching did */
    kind_set wanted;  /* the notes and warnings that raise an alert */
    instant began;    /* when watching did */
    const health_options *judging;
    void (*deliver)(void *context, const alert *raised);
    void *context;
} alert_rules;

/* What is known to be broken, from the least to the worst. */
typedef enum {
    BROKEN_NOTHING,
    BROKEN_BEFORE, /* something was when watching began, and no alert has said so */
    BROKEN_SIDE_METRIC,
    BROKEN_NETWORK, /* a gradient, a weight, an activation or a held-out loss */
    BROKEN_LOSS,
} breakage;

typedef struct {
    breakage known;
    unsigned recoveries;
    double overdue_s; /* when an error that has too few points is told all the same; or 0 */

    /* In steps. */
    double same_trouble_until; /* a loss that breaks up to here is part of what is known */
    double last_broken, to_recover;
    size_t restarts; /* of the trial, when it was last seen broken */
} divergence;

typedef enum {
    ENDING_NONE,
    ENDING_OLD, /* it was there before we watched */
    ENDING_UNTOLD,
    ENDING_TOLD,
} ending_stage;

/* What is known of a run's outcome. */
typedef struct {
    ending_stage stage;
    double due_s;    /* when it will have stood for long enough to be told */
    bool has_lapsed; /* the run has no outcome now */

    /* As it was last seen. */
    bool was_recorded;
    double date;
    int64_t last_step;
    size_t restarts;
} ending_state;

/* A zeroed one has not seen the run yet. It holds no pointers, so it may be copied. */
typedef struct {
    bool is_known;
    arrivals events;
    bool is_live;    /* it has been seen active since its trial last went quiet */
    bool was_broken; /* it has had an error since its trial diverged */
    kind_set old_kinds;
    ending_state ending;

    /* Of its trial. */
    divergence trouble;
    kind_set told_kinds;
    bool is_active;
    double due_s; /* the monotonic time at which to look again if no file changes, or infinity */
} run_alerts;

/* The runs of one trial. Both arrays have `count` items, of which there is at least one. */
typedef struct {
    const report *reports;
    run_alerts *const *said;
    size_t count;
} watched_trial;

#endif
