/* Decodes the usual forms of scalars, histograms, images and tensors without protobuf-c, which
 * would copy every image and take ten times as long over a scalar.
 */
#ifndef FORMATS_TFEVENTS_FAST_PATH_H
#define FORMATS_TFEVENTS_FAST_PATH_H

#include "formats/tfevents/event.h"

/* Returns false at anything unusual, which is not an error: protobuf-c then decides. Whatever this
 * accepts, protobuf-c accepts with the same result. The event borrows from `bytes` and `memory`.
 */
bool fast_path_decode(span bytes, arena *memory, event *decoded);

/* The same for one value of a summary. */
bool fast_path_decode_value(span bytes, arena *memory, event_value *value);

/* Finds the bytes of each of an event's `count` values. Returns false if its fields are unusual. */
bool fast_path_find_values(span bytes, size_t count, value_extent *found);

#endif
