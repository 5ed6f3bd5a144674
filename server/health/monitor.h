/* The verdicts of a store's runs. Each is kept until its run changes or goes quiet, so asking about
 * a sweep costs little more than asking about the runs that are training. Thread-safe.
 */
#ifndef HEALTH_MONITOR_H
#define HEALTH_MONITOR_H

#include "health/health.h"

typedef struct monitor monitor;

/* A run and its verdict, as of the same instant. The view has no series. */
typedef struct {
    run_view view;
    verdict *judged;
    double next_change; /* see health_next_change */
} report;

typedef LIST(report) report_list;

/* Borrows both. */
monitor *monitor_new(store *data, const health_options *options);
void monitor_free(monitor *verdicts); /* accepts NULL */

/* With a tag filter, the verdicts cover only those tags. */
report_list monitor_report(monitor *verdicts, const selection *which);
void reports_free(report_list *reports);

/* Drops what is kept about a run that has gone. */
void monitor_forget(monitor *verdicts, const char *run_name);

#endif
