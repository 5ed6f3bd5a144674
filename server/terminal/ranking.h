/* The order in which a person wants to hear of runs, and the count of them all. */
#ifndef TERMINAL_RANKING_H
#define TERMINAL_RANKING_H

#include "health/verdict_cache.h"
#include "terminal/screen.h"

/* Diverged runs first, then active ones, then the quiet: those with warnings ahead, and the latest
 * first, to the minute. Active runs go by name, so that a live table keeps still.
 */
void ranking_sort(report_list *reports);

/* One line, such as "9 runs: 2 diverged, 1 with warnings; 3 active, 6 quiet". */
void ranking_put_totals(screen *out, const report_list *reports);

/* A quiet run is never green: it may have died before it could log a NaN. */
style ranking_style(const verdict *judged);

/* The run named "." goes by `dot_run`. */
const char *ranking_name(const report *of, const char *dot_run);

#endif
