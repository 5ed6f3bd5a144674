/* Spares the smoothing of a long series from starting at its first point each time. */
#ifndef QUERY_SMOOTHING_H
#define QUERY_SMOOTHING_H

#include "query/view.h"

/* Gives a long series' view its trail, and opens only the chunks that the last one did not cover.
 * The view must be whole, and then be smoothed only with this weight, over the points that count.
 */
void smoothing_prepare(store *data, series_view *view, double smoothing);

#endif
