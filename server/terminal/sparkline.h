/* A whole scalar series in a few characters. */
#ifndef TERMINAL_SPARKLINE_H
#define TERMINAL_SPARKLINE_H

#include "query/scan.h"
#include "terminal/screen.h"

enum { SPARKLINE_MAX_CELLS = 32 };

/* The points go in the order of writing, since steps may start again with each epoch. Each cell
 * shows the highest of its values, so no spike is lost, or "!" if one of them is not finite. A
 * short series takes fewer cells.
 */
void sparkline_put(screen *out, scan *walk, const series_view *view, size_t cells);

#endif
