#include "store/stash.h"

bool stash_add(stash *into, const point *points, size_t count) {
    uint64_t step = into->count ? (uint64_t)into->last_step : (uint64_t)points->step;
    uint64_t time = into->count ? into->last_time : load_u64(&points->time), misfit = 0;
    stashed_point *added = into->points + into->count;
    if (count > into->capacity - into->count)
        return false;

    for (const point *at = points; at < points + count; at++) {
        uint64_t step_change = (uint64_t)at->step - step, time_change = load_u64(&at->time) - time;
        uint64_t offset = UINT64_C(1) << 31;

        misfit |= ((step_change + offset) | (time_change + offset) | at->bits) >> 32;
        misfit |= at->flags ^ point_flags(NUMBER_FLOAT32, false, 0);
        *added++ = (stashed_point){(int32_t)step_change, (int32_t)time_change, (uint32_t)at->bits};
        step += step_change;
        time += time_change;
    }
    if (misfit)
        return false;

    into->last_step = (int64_t)step;
    into->last_time = time;
    into->count += (uint32_t)count;
    return true;
}

size_t stash_take(stash *from, point *points) {
    uint64_t step = (uint64_t)from->last_step, time = from->last_time;
    size_t count = from->count;

    for (size_t i = count; i-- > 0;) {
        const stashed_point *each = &from->points[i];
        points[i] = (point){(int64_t)step, load_double(&time), each->bits,
                            point_flags(NUMBER_FLOAT32, false, 0)};
        step -= (uint64_t)(int64_t)each->step;
        time -= (uint64_t)(int64_t)each->time;
    }
    from->count = 0;
    return count;
}
