/* Reduces a scalar series to the figures of stretches of consecutive points.
 *
 * The API's buckets lie on one axis. A stretch has both its steps and its times, and keeps the
 * order that smoothing needs, so one list serves every axis of a chart.
 */
#ifndef EXPORT_STRETCHES_H
#define EXPORT_STRETCHES_H

#include "base/json.h"
#include "query/view.h"

/* Adds `{"series": [{"stretches": {first_step: […], …}}]}`, with stretches of up to `stride`
 * points. With `superseded` it has those points instead, and an entry for each segment.
 */
void stretches_add(json *to, const char *key, const series_view *view, uint64_t stride,
                   bool superseded);

#endif
