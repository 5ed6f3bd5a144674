/* The order in which a person wants to hear of runs or of trials, and the count of them all. */
#ifndef TERMINAL_RANKING_H
#define TERMINAL_RANKING_H

#include "health/verdict_cache.h"
#include "terminal/screen.h"

/* A state, except that `ok` with notes and a crash are told apart. */
typedef enum {
    CONCERN_NONE,
    CONCERN_NOTES,
    CONCERN_WARNING,
    CONCERN_CRASHED,
    CONCERN_DIVERGED
} concern;

/* One run, or the runs of one trial. Borrows from the reports. */
typedef struct {
    const char *name;
    const report *runs;
    size_t run_count;
    concern worst;
    bool is_active;
    double last_time;
    const outcome *ending;       /* of the run that logged last, or NULL */
    const report *troubled_peer; /* for a run with no concern: the worst of its trial, or NULL */
} ranked;

/* The diverged first, then the crashed, then the active, then the quiet: by their concern, and the
 * latest first, to the minute. The active go by name, so that a live table keeps still.
 */
typedef LIST(ranked) ranking;

/* What is named "." goes by `dot_run`. Free the result with list_free. */
ranking ranking_of_runs(const report_list *reports, const char *dot_run);

/* The same for trials. Sorts the reports by trial. */
ranking ranking_of_trials(report_list *reports, const char *dot_run);

/* "run", unless a trial has several. */
const char *ranking_noun(const ranking *all);

/* One line, such as "9 runs: 2 diverged, 1 with warnings, 1 with notes; 3 active, 6 quiet". */
void ranking_put_totals(screen *out, const ranking *all);

/* What is quiet is never green: it may have died before it could log a NaN. Nor is a run
 * whose loss is unknown.
 */
style ranking_style(const ranked *each);

#endif
