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

#endif
