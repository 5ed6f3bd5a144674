/* The verdicts of a store's runs. Each is kept until its trial changes or it goes quiet, so asking
 * about a sweep costs little more than asking about the runs that are training. Thread-safe.
 */
#ifndef HEALTH_VERDICT_CACHE_H
#define HEALTH_VERDICT_CACHE_H

#include "health/health.h"

typedef struct verdict_cache verdict_cache;

/* A run and its verdict, as of the same instant. The view has no series. */
typedef struct {
    run_view view;
    verdict *judged;
    double next_change; /* see health_next_change */
} report;

typedef LIST(report) report_list;

/* Borrows both. */
verdict_cache *verdict_cache_new(store *data, const health_options *options);
void verdict_cache_free(verdict_cache *verdicts); /* accepts NULL */

/* A tag filter only picks runs. Each verdict covers all of its run. */
report_list verdict_cache_report(verdict_cache *verdicts, const selection *which);

/* Of each run in the named one's trial, as of one instant. Empty if there is no such run. */
report_list verdict_cache_report_trial(verdict_cache *verdicts, const char *run_name);

void reports_free(report_list *reports);

/* Drops what is kept about a run that has gone. */
void verdict_cache_forget(verdict_cache *verdicts, const char *run_name);

#endif
