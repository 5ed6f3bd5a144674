/* Reduces a scalar series to the figures of stretches of consecutive points.
 *
 * The API's buckets lie on one axis. A stretch has both its steps and its times, and keeps the
 * order that smoothing needs, so one list serves every axis of a chart.
 */
#ifndef EXPORT_STRETCHES_H
#define EXPORT_STRETCHES_H

#include "base/buffer.h"
#include "store/view.h"

/* Appends `{"series": [{"stretches": {first_step: […], …}}]}`, with stretches of up to `stride`
 * points. With `superseded` it has those points instead, and an entry for each segment.
 */
void stretches_put(buffer *out, const series_view *view, uint64_t stride, bool superseded);

#endif
