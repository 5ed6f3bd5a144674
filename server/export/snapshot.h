/* The dashboard as one HTML file: the page, and the replies that it will need.
 *
 * web/src/snapshot/types.js describes what is written, from the side that reads it.
 */
#ifndef EXPORT_SNAPSHOT_H
#define EXPORT_SNAPSHOT_H

#include "export/plan.h"

void snapshot_write(output *out, const api *from, const plan *chosen);

#endif
