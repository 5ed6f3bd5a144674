/* What was said of the latest few thousand runs that have gone. A folder that is renamed goes and
 * comes back under another name, and is known again by the dates of its events.
 * A text log that is rewritten may go for a moment too, and is known again by its name.
 */
#ifndef ALERTS_DEPARTED_H
#define ALERTS_DEPARTED_H

#include "alerts/watched.h"

typedef struct {
    label *name;
    run_alerts said;
    double left_s;
} departed_run;

typedef LIST(departed_run) departed_list;

void departed_add(departed_list *gone, label *name, const run_alerts *said, double now_s);

/* If the run is one of them, moves what was said of it to `*said`, and returns true. */
bool departed_take(departed_list *gone, const run_view *view, run_alerts *said, double now_s);

void departed_free(departed_list *gone);

#endif
