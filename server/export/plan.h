/* Decides how much of each series goes into a snapshot. docs/export.md states the budgets. */
#ifndef EXPORT_PLAN_H
#define EXPORT_PLAN_H

#include "export/output.h"
#include "export/replies.h"
#include "store/summary.h"

typedef struct {
    series_view *view; /* borrowed from the plan's list */
    sample_kind pool;  /* the kind whose budget it shares */
    summary figures;   /* of the points that count */
    uint64_t superseded;
    double cost; /* of keeping it whole: points for scalars, and otherwise bytes */

    uint64_t stride;   /* scalars: how many points are merged into one stretch, or 0 */
    uint64_t steps;    /* the others: how many points are picked; see replies_ask_gallery */
    double kept_bytes; /* of those */
} planned_series;

typedef struct {
    series_view_list views;
    LIST(planned_series) series; /* by tag, kind and run, so that a chart's lie together */
} plan;

/* The logs must be loaded. Gives up early if `out` is no longer sound. Free the plan either way. */
void plan_make(plan *made, const api *from, output *out);

/* Logs a line for each budget that was too small, with the tags that it reduced. */
void plan_report(const plan *made);

void plan_free(plan *made);

#endif
