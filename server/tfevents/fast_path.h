/* Decodes events that hold only scalars, which are nearly all of a log, without protobuf-c. */
#ifndef TFEVENTS_FAST_PATH_H
#define TFEVENTS_FAST_PATH_H

#include "tfevents/event.h"

/* Returns false at anything unusual, which is not an error: protobuf-c then decides. Whatever this
 * accepts, protobuf-c accepts with the same result.
 */
bool fast_path_decode(span bytes, event_value values[FAST_PATH_MAX_VALUES], event *decoded);

#endif
