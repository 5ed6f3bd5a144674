/* How the moving average of a long series stands after each of its chunks. It is to smoothing what
 * a chunk's summary is to the other figures: with it, a chunk can stay closed. query/smoothing.c
 * makes it, and the series keeps the latest.
 */
#ifndef STORE_TRAIL_H
#define STORE_TRAIL_H

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/reals.h"

typedef struct {
    uint32_t segment_index, points; /* of the chunk */
    double average, bias;
    total smoothed; /* of the chunk's points that count */
} trail_mark;

/* Immutable, and shared between threads by its reference count. */
typedef struct {
    atomic_uint references;
    uint64_t settled_revision; /* of its run */
    double smoothing;
    size_t count;
    trail_mark marks[];
} trail;

/* Both accept NULL. */

static inline trail *trail_retain(trail *shared) {
    if (shared)
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

static inline void trail_release(trail *shared) {
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1)
        free(shared);
}

#endif
