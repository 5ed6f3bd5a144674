/* Points that wait for their group to fill up, in 12 bytes each and not 32. With thousands of tags,
 * whole points would take too much memory, and coding a few at a time too long.
 *
 * It takes only finite float32 scalars, each close in step and time to the one before.
 */
#ifndef STORE_STASH_H
#define STORE_STASH_H

#include "store/point.h"

typedef struct {
    int32_t step, time; /* less those of the point before; the time as its bits */
    uint32_t bits;
} stashed_point;

typedef struct {
    int64_t last_step;
    uint64_t last_time;
    uint32_t count, capacity;
    stashed_point points[];
} stash;

/* Adds all the points, or returns false and adds none. */
bool stash_add(stash *into, const point *points, size_t count);

/* Moves its points out, in order, and returns how many that was. */
size_t stash_take(stash *from, point *points);

#endif
