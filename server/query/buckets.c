#include "query/buckets.h"

#include <float.h>

#include "base/memory.h"

enum {
    MAX_STEP_EXPONENT = 63,
    MIN_TIME_EXPONENT = -20, /* about a microsecond, the finest that wall times resolve */
    MAX_TIME_EXPONENT = DBL_MAX_EXP - 1,
};

/* Two buckets of the greatest width reach this far to each side of 0. */
static const double MAX_TIME = DBL_MAX / 2;

/* Keys stay exact, as doubles and as integers, below this. */
static const double MAX_TIME_KEY = 0x1p53;

static int64_t key_of(const grid *on, int64_t step, double time) {
    if (on->filter.x == AXIS_STEP)
        return step >> on->exponent;
    return (int64_t)floor(time * on->scale);
}

/* `extent` has its times on the axis already. */
static bool try_exponent(grid *on, const summary *extent, size_t max_buckets) {
    on->scale = ldexp(1, -on->exponent);

    double farthest = fmax(fabs(extent->low_time), fabs(extent->high_time));
    if (on->filter.x != AXIS_STEP && farthest * on->scale >= MAX_TIME_KEY)
        return false;

    int64_t first = key_of(on, extent->low_step, extent->low_time);
    int64_t last = key_of(on, extent->high_step, extent->high_time);
    uint64_t distance = (uint64_t)last - (uint64_t)first;
    on->first_key = first;
    on->key_count = (size_t)distance + 1;

    /* Zero is always an edge, so no width joins the two buckets beside it. */
    return distance < max_buckets || (first == -1 && last == 0);
}

grid grid_fit(scan *walk, const series_view_list *views, const point_filter *filter,
              size_t max_buckets) {
    grid on = {.filter = *filter};
    summary extent = summary_empty();

    if (filter->x != AXIS_STEP) {
        on.filter.min_time = fmax(filter->min_time, -MAX_TIME);
        on.filter.max_time = fmin(filter->max_time, MAX_TIME);
    }
    for (size_t i = 0; i < views->count; i++) {
        summary sum = scan_summarize(walk, &views->items[i], &on.filter);
        sum.low_time = filter_place(filter, &views->items[i], sum.low_time);
        sum.high_time = filter_place(filter, &views->items[i], sum.high_time);
        summary_merge(&extent, &sum);
    }
    if (!extent.count)
        return on;

    int max_exponent = filter->x == AXIS_STEP ? MAX_STEP_EXPONENT : MAX_TIME_EXPONENT;
    on.exponent = filter->x == AXIS_STEP ? 0 : MIN_TIME_EXPONENT;
    while (!try_exponent(&on, &extent, max_buckets) && on.exponent < max_exponent)
        on.exponent++;
    return on;
}

number grid_width(const grid *on) {
    if (on->filter.x == AXIS_STEP)
        return (number){UINT64_C(1) << on->exponent, NUMBER_UINT64};
    return number_from_double(ldexp(1, on->exponent));
}

number grid_start(const grid *on, const bucket *of) {
    if (on->filter.x == AXIS_STEP)
        return (number){(uint64_t)of->key << on->exponent, NUMBER_INT64};
    return number_from_double(ldexp((double)of->key, on->exponent));
}

/* Steps may go back, so a point can belong to any bucket made so far. */
typedef struct {
    const grid *on;
    const series_view *view;
    bucket_list *filled;
    int64_t first_key, last_key; /* of the window */
    uint32_t *places;            /* for each of its keys: 1 + its index in `filled`, or 0 */
} filler;

static int64_t key_at(const filler *fill, int64_t step, double time) {
    return key_of(fill->on, step, filter_place(&fill->on->filter, fill->view, time));
}

static bucket *bucket_for(filler *fill, int64_t key) {
    uint32_t *place = &fill->places[(uint64_t)key - (uint64_t)fill->first_key];

    if (!*place) {
        *list_add(fill->filled) = (bucket){.key = key, .figures = summary_empty()};
        *place = (uint32_t)fill->filled->count;
    }
    return &fill->filled->items[*place - 1];
}

/* Returns whether the summary was enough. */
static bool add_whole_chunk(filler *fill, const scan *walk) {
    const summary *whole = scan_whole(walk);
    int64_t low = key_at(fill, whole->low_step, whole->low_time);
    int64_t high = key_at(fill, whole->high_step, whole->high_time);

    if (high < fill->first_key || low > fill->last_key)
        return true;
    if (low != high)
        return false;

    bucket *into = bucket_for(fill, low);
    summary_merge(&into->figures, whole);
    if (walk->smoothing != NO_SMOOTHING)
        total_merge(&into->smoothed, scan_whole_smoothed(walk));
    return true;
}

/* Where the points from `start` on stop having its key. */
static size_t end_of_key(const filler *fill, const scan *walk, size_t start, int64_t key) {
    const grid *on = fill->on;
    const point *points = walk->points;
    size_t end = start + 1;

    if (on->filter.x == AXIS_STEP) {
        while (end < walk->count && points[end].step >> on->exponent == key)
            end++;
        return end;
    }

    double origin = -filter_place(&on->filter, fill->view, 0), low = (double)key;
    for (; end < walk->count; end++) {
        double place = (points[end].time - origin) * on->scale;
        if (!(place >= low && place < low + 1))
            break;
    }
    return end;
}

static void add_points(filler *fill, const scan *walk) {
    const point *points = walk->points;

    for (size_t start = 0, end; start < walk->count; start = end) {
        int64_t key = key_at(fill, points[start].step, points[start].time);
        end = end_of_key(fill, walk, start, key);
        if (key < fill->first_key || key > fill->last_key)
            continue;

        bucket *into = bucket_for(fill, key);
        summary_add(&into->figures, points + start, NULL, end - start);
        if (walk->smoothing != NO_SMOOTHING)
            scan_add_smoothed(walk, start, end, &into->smoothed);
    }
}

static int compare_buckets(const void *left, const void *right) {
    return COMPARE(((const bucket *)left)->key, ((const bucket *)right)->key);
}

void buckets_fill(bucket_list *filled, scan *walk, const series_view *view, const grid *on,
                  size_t window, double smoothing) {
    size_t skipped = window * WINDOW_KEYS, rest = on->key_count - skipped;
    size_t key_count = rest < WINDOW_KEYS ? rest : WINDOW_KEYS;
    filler fill = {on,     view,
                   filled, on->first_key + (int64_t)skipped,
                   0,      must_zalloc(key_count, sizeof *fill.places)};

    fill.last_key = fill.first_key + ((int64_t)key_count - 1);
    filled->count = 0;
    scan_start(walk, view, &on->filter, smoothing);
    while (scan_next(walk)) {
        if (scan_whole(walk) && add_whole_chunk(&fill, walk))
            continue;
        scan_decode(walk);
        add_points(&fill, walk);
    }
    list_sort(filled, compare_buckets);
    free(fill.places);
}
