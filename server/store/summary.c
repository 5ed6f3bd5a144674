#include "store/summary.h"

#include "base/lanes.h"
#include "os/processor.h"

summary summary_empty(void) {
    return (summary){.min.value = number_from_double(INFINITY),
                     .max.value = number_from_double(-INFINITY),
                     .low_step = INT64_MAX,
                     .high_step = INT64_MIN,
                     .low_time = INFINITY,
                     .high_time = -INFINITY};
}

static inline void widen_ranges(summary *sum, int64_t low_step, int64_t high_step, double low_time,
                                double high_time) {
    sum->low_step = low_step < sum->low_step ? low_step : sum->low_step;
    sum->high_step = high_step > sum->high_step ? high_step : sum->high_step;
    sum->low_time = low_time < sum->low_time ? low_time : sum->low_time;
    sum->high_time = high_time > sum->high_time ? high_time : sum->high_time;
}

static inline void add_place(summary *sum, const point *at) {
    double time = time_key(at->time);
    widen_ranges(sum, at->step, at->step, time, time);
}

static void offer_extremes(summary *sum, extreme min, extreme max) {
    if (number_is_below(min.value, sum->min.value))
        sum->min = min;
    if (number_is_below(sum->max.value, max.value))
        sum->max = max;
}

static void add_scalar(summary *sum, const point *at) {
    double value = number_to_double(point_value(at));
    extreme here = {point_value(at), at->step};

    add_place(sum, at);
    if (point_is_nonfinite(at)) {
        sum->nonfinite++;
        sum->nan += isnan(value) != 0;
        sum->pos_inf += value > 0;
        sum->neg_inf += value < 0;
    } else {
        total_add(&sum->finite, value, 1);
        offer_extremes(sum, here, here);
    }
}

static inline bool is_usual(const point *at) {
    return at->flags == point_flags(NUMBER_FLOAT32, false, 0) && !isnan(at->time);
}

static inline float float_of(const point *at) {
    return (float)number_to_double((number){at->bits, NUMBER_FLOAT32});
}

static extreme first_with(const point *at, float value) {
    while (float_of(at) != value)
        at++;
    return (extreme){point_value(at), at->step};
}

/* Adds the usual points at the front, one or more, as add_scalar would, and returns how many.
 * Nearly every point comes through here, both as it loads and when its chunk is cut into buckets.
 */
static size_t add_usual_scalars(summary *sum, const point *points, size_t count) {
    summary local = *sum; /* stays in registers */
    float min = INFINITY, max = -INFINITY;
    size_t done = 0;

    for (const point *at = points; done < count && is_usual(at); done++, at++) {
        float value = float_of(at);
        min = value < min ? value : min;
        max = value > max ? value : max;
        local.finite.ordinary += value;
        widen_ranges(&local, at->step, at->step, at->time, at->time);
    }

    local.finite.weight += (double)done;
    *sum = local;
    offer_extremes(sum, first_with(points, min), first_with(points, max));
    return done;
}

static inline bool is_usual_double(const point *at) {
    return at->flags == point_flags(NUMBER_FLOAT64, false, 0) && !isnan(at->time) &&
           fabs(load_double(&at->bits)) < TOTAL_HUGE;
}

/* The same for text logs, whose numbers are doubles. */
static size_t add_usual_doubles(summary *sum, const point *points, size_t count) {
    summary local = *sum;
    double min = INFINITY, max = -INFINITY;
    const point *at = points, *lowest = points, *highest = points;

    for (; at < points + count && is_usual_double(at); at++) {
        double value = load_double(&at->bits);
        min = value < min ? value : min;
        max = value > max ? value : max;
        local.finite.ordinary += value;
        widen_ranges(&local, at->step, at->step, at->time, at->time);
    }
    local.finite.weight += (double)(at - points);
    *sum = local;

    /* Most groups set no record, and need not be searched. */
    while (min <= number_to_double(sum->min.value) && load_double(&lowest->bits) != min)
        lowest++;
    while (max >= number_to_double(sum->max.value) && load_double(&highest->bits) != max)
        highest++;
    offer_extremes(sum, (extreme){point_value(lowest), lowest->step},
                   (extreme){point_value(highest), highest->step});
    return (size_t)(at - points);
}

enum { PARTS_OF_POINT = sizeof(point) / sizeof(lanes), MIN_LANE_POINTS = 8 };

/* The same as add_usual_scalars for points whose steps and times are not negative and never go
 * back. It adds all or none. The bits of such times are in the same order as the times, so a sign
 * among the words or their differences tells of any other point.
 */
static INLINED bool add_by_lanes(summary *sum, const point *points, size_t count) {
    unsigned_lanes previous[PARTS_OF_POINT], any[PARTS_OF_POINT] = {0}, moved[PARTS_OF_POINT] = {0};
    const point *last = &points[count - 1];
    float min = INFINITY, max = -INFINITY;
    double added = sum->finite.ordinary;
    point all_bits, all_moves;

    memcpy(previous, points, sizeof previous);
#pragma GCC unroll 2
    for (const point *at = points; at <= last; at++) {
        float value = float_of(at);
        min = min < value ? min : value;
        max = max > value ? max : value;
        added += value;
#pragma GCC unroll 4
        for (size_t part = 0; part < PARTS_OF_POINT; part++) {
            unsigned_lanes words;
            memcpy(&words, (const uint8_t *)at + part * sizeof words, sizeof words);
            any[part] |= words;
            moved[part] |= words - previous[part];
            previous[part] = words;
        }
    }
    memcpy(&all_bits, any, sizeof all_bits);
    memcpy(&all_moves, moved, sizeof all_moves);
    if (all_bits.step < 0 || all_moves.step < 0 || signbit(all_bits.time) ||
        signbit(all_moves.time) || all_moves.flags || !is_usual(last))
        return false;

    sum->finite.ordinary = added;
    sum->finite.weight += (double)count;
    widen_ranges(sum, points->step, last->step, points->time, last->time);
    offer_extremes(sum, first_with(points, min), first_with(points, max));
    return true;
}

ON_WIDE_VECTORS static bool add_on_wide_vectors(summary *sum, const point *points, size_t count) {
    return add_by_lanes(sum, points, count);
}

static bool add_all_usual_scalars(summary *sum, const point *points, size_t count) {
    if (count < MIN_LANE_POINTS || !is_usual(points))
        return false;
    return processor_has_wide_vectors() ? add_on_wide_vectors(sum, points, count)
                                        : LANE_COUNT == 2 && add_by_lanes(sum, points, count);
}

static void add_scalars(summary *sum, const point *points, size_t count) {
    if (add_all_usual_scalars(sum, points, count))
        return;

    for (size_t i = 0; i < count;) {
        if (is_usual(&points[i]))
            i += add_usual_scalars(sum, points + i, count - i);
        else if (is_usual_double(&points[i]))
            i += add_usual_doubles(sum, points + i, count - i);
        else
            add_scalar(sum, &points[i++]);
    }
}

static void add_tally(summary *sum, const point *at, const tally *figures) {
    add_place(sum, at);
    sum->nonfinite += point_is_nonfinite(at);
    sum->nan += figures->nan;
    sum->pos_inf += figures->pos_inf;
    sum->neg_inf += figures->neg_inf;
    if (isnan(figures->min))
        return;

    double bad = figures->nan + figures->pos_inf + figures->neg_inf;
    total_add(&sum->finite, figures->mean, figures->count - bad);
    offer_extremes(sum, (extreme){point_typed(at, figures->min), at->step},
                   (extreme){point_typed(at, figures->max), at->step});
}

void summary_add(summary *sum, const point *points, const payload *payloads, size_t count) {
    sum->count += count;
    if (!payloads)
        add_scalars(sum, points, count);
    for (size_t i = 0; payloads && i < count; i++)
        add_tally(sum, &points[i], &payloads[i].figures);
}

void summary_merge(summary *sum, const summary *later) {
    sum->count += later->count;
    sum->nonfinite += later->nonfinite;
    sum->nan += later->nan;
    sum->pos_inf += later->pos_inf;
    sum->neg_inf += later->neg_inf;
    total_merge(&sum->finite, &later->finite);
    offer_extremes(sum, later->min, later->max);
    widen_ranges(sum, later->low_step, later->high_step, later->low_time, later->high_time);
}

number summary_mean(const summary *sum) {
    double mean = total_mean(&sum->finite);

    /* Neither rounding nor printing may lift the mean of a constant series above its max. */
    if (mean <= number_to_double(sum->min.value))
        return sum->min.value;
    return mean >= number_to_double(sum->max.value) ? sum->max.value : number_from_double(mean);
}
