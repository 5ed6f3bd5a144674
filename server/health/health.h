/* A run's verdict: is it all right, and if not, what broke first? docs/health.md has the rules. */
#ifndef HEALTH_HEALTH_H
#define HEALTH_HEALTH_H

#include "health/finding.h"
#include "store/scan.h"

typedef struct {
    double quiet_after_s; /* 0 to choose by the run's own pauses */
    string_list ignored;  /* patterns for tags to leave out */
} health_options;

typedef enum { STATE_OK, STATE_WARNING, STATE_DIVERGED } run_state;

typedef struct {
    run_state state;
    bool is_active;
    finding_list findings; /* in time order, then file order */
    const finding *first;  /* the earliest error, or NULL */
} verdict;

/* The verdict borrows from the view. `now` is a wall time. */
verdict health_judge(scan *walk, const run_view *view, const health_options *options, double now);
void verdict_free(verdict *judged);

const char *run_state_name(run_state state);
const char *finding_kind_name(finding_kind kind);

#endif
