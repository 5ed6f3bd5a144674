/* Most files never grow again once they are loaded, and a sweep has thousands. So a sink at rest
 * gives up its table of tags, and makes it again from the segments if more does come.
 */
#ifndef LOAD_REST_H
#define LOAD_REST_H

#include "load/sink.h"

/* Call it after a commit, if nothing else refers to the tags. It does nothing if the segments would
 * not tell all.
 */
void sink_rest(sink *into);

/* Call it before the sink is used again. It does nothing to one that is awake. */
void sink_wake(sink *into);

#endif
