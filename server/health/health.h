/* A run's verdict: is it all right, and if not, what broke first? docs/health.md has the rules. */
#ifndef HEALTH_HEALTH_H
#define HEALTH_HEALTH_H

#include "health/progress.h"
#include "health/resume.h"
#include "health/rules.h"
#include "health/shortlist.h"

typedef enum { STATE_OK, STATE_WARNING, STATE_DIVERGED } run_state;

/* Immutable, and shared between threads by its reference count. */
typedef struct {
    atomic_uint references;
    run_state state;
    bool is_active;
    finding_list findings; /* in time order, then file order */
    const finding *first;  /* the earliest error, or NULL */
    const finding *crash;  /* among the findings, or NULL */
    finding_list notes;    /* causes first */
    resumed_past resumed;  /* nothing, if the run has diverged */
    progress moving;
    bool lacks_loss; /* its trial has scalars, but no training loss or reward is known among them */
    shortlist *next; /* for the next judgement of its trial, or NULL */
} verdict;

/* Judges the runs of one trial, as view_trial gives them for the focus of `earlier`, which may be
 * NULL. Fills in a verdict for each, or returns false if that takes more series than they were
 * narrowed to. `now`, here and below, is a wall time.
 */
bool health_judge(health_scratch *scratch, const run_view_list *runs, const shortlist *earlier,
                  const health_options *options, double now, verdict **verdicts);

verdict *verdict_retain(verdict *shared);
void verdict_release(verdict *shared); /* accepts NULL */

/* How long a run may log nothing and still be active. */
double health_quiet_after_s(const timeline *times, const health_options *options);

/* A run that has an outcome is not. */
bool health_is_active(const run_view *view, const health_options *options, double now);

/* When the clock alone can next change what is said of a run, or infinity. */
double health_next_change(const timeline *times, const health_options *options, double now);

/* The time of a run's newest event, passing over one with a date in the future if it can. */
double health_newest_time(const timeline *times, double now);

/* Whether it makes `ok` false, and `check` exit with 1. */
static inline bool verdict_is_failure(const verdict *judged) {
    return judged->state == STATE_DIVERGED || judged->crash;
}

const char *run_state_name(run_state state);

#endif
