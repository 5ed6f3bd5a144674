/* What `tailboard check` says: a story for each trial, the worst first, short enough to take in. */
#ifndef TERMINAL_CHECK_REPORT_H
#define TERMINAL_CHECK_REPORT_H

#include "terminal/ranking.h"

/* Sorts the reports. `has_ignored` says that some tags were left out of them. */
void check_report_draw(screen *out, report_list *reports, const char *dot_run, bool has_ignored);

#endif
