/* Buckets, held against the raw points. */
#include <float.h>

#include "query/buckets.h"
#include "support.h"

typedef struct {
    point *points;
    size_t count;
    point_filter filter;
    double origin;
} raw_series;

/* Returns false if the point is outside the range, or has no place on the axis. */
static bool key_for(const raw_series *raw, const point *at, int exponent, int64_t *key) {
    double time = at->time - (raw->filter.x == AXIS_RELATIVE ? raw->origin : 0);

    if (raw->filter.x == AXIS_STEP) {
        *key = at->step >> exponent;
        return at->step >= raw->filter.min_step;
    }
    if (!(fabs(time) <= DBL_MAX / 2) || time < raw->filter.min_time)
        return false;
    *key = (int64_t)fmax(fmin(floor(ldexp(time, -exponent)), 0x1p62), -0x1p62);
    return true;
}

/* One less than the number of buckets that the points need at this width. */
static uint64_t key_distance(const raw_series *raw, int exponent) {
    int64_t low = INT64_MAX, high = INT64_MIN, key;

    for (size_t i = 0; i < raw->count; i++) {
        if (key_for(raw, &raw->points[i], exponent, &key)) {
            low = key < low ? key : low;
            high = key > high ? key : high;
        }
    }
    return (uint64_t)high - (uint64_t)low;
}

static void expect_bucket(const raw_series *raw, int exponent, const bucket *got) {
    double count = 0, nan = 0, pos_inf = 0, neg_inf = 0, finite = 0, min = INFINITY,
           max = -INFINITY;
    double scaled_sum = 0, scale = fmax(fabs(number_to_double(got->figures.min.value)),
                                        fabs(number_to_double(got->figures.max.value))) +
                                   DBL_MIN;
    int64_t low_step = INT64_MAX, high_step = INT64_MIN, key;

    for (const point *at = raw->points; at < raw->points + raw->count; at++) {
        if (!key_for(raw, at, exponent, &key) || key != got->key)
            continue;

        double value = number_to_double(point_value(at));
        count++;
        nan += isnan(value) != 0;
        pos_inf += value == INFINITY;
        neg_inf += value == -INFINITY;
        low_step = at->step < low_step ? at->step : low_step;
        high_step = at->step > high_step ? at->step : high_step;
        if (isfinite(value)) {
            finite++;
            min = fmin(min, value);
            max = fmax(max, value);
            scaled_sum += value / scale;
        }
    }

    const summary *sum = &got->figures;
    double mean = number_to_double(summary_mean(sum));
    assert_true(count > 0 && (double)sum->count == count);
    assert_true(sum->nan == nan && sum->pos_inf == pos_inf && sum->neg_inf == neg_inf);
    assert_true(sum->low_step == low_step && sum->high_step == high_step);
    assert_true(number_to_double(sum->min.value) == min && number_to_double(sum->max.value) == max);
    assert_true(finite > 0 ? fabs(mean / scale - scaled_sum / finite) < 1e-12 : isnan(mean));
}

static void check_series(dice *from, scan *walk, raw_series raw, const series_view_list *views) {
    size_t max_buckets = 2 + roll_below(from, roll_below(from, 2) ? 6 : 200), wanted = 0, held = 0;
    grid on = grid_fit(walk, views, &raw.filter, max_buckets);
    bucket_list buckets = {0};
    int64_t key;

    buckets_fill(&buckets, walk, views->items, &on, 0, NO_SMOOTHING);
    for (size_t i = 0; i < buckets.count; i++) {
        assert_true(i == 0 || buckets.items[i - 1].key < buckets.items[i].key);
        expect_bucket(&raw, on.exponent, &buckets.items[i]);
        held += buckets.items[i].figures.count;
    }
    for (size_t i = 0; i < raw.count; i++)
        wanted += key_for(&raw, &raw.points[i], on.exponent, &key);
    assert_int_equal(held, wanted);

    if (buckets.count > 1) {
        assert_true(key_distance(&raw, on.exponent) < max_buckets);
        if (on.exponent > 0)
            assert_true(key_distance(&raw, on.exponent - 1) >= max_buckets);
    }
    list_free(&buckets);
}

static void equal_the_raw_points_on_the_finest_grid_that_fits(void **state) {
    scan *walk = scan_new();
    dice from = {14};

    (void)state;
    for (int round = 0; round < 120; round++) {
        raw_series raw = {.count = 1 + roll_below(&from, 6000), .filter = filter_all()};
        raw.points = random_points(&from, raw.count);
        raw.filter.x = (axis)(round % 3);

        store *data = store_new();
        source *file = add_scalar_file(data, "f", raw.points, raw.count, &from);
        series_view_list views = view_everything(data);
        raw.origin = views.items[0].run_start;
        check_series(&from, walk, raw, &views);

        const point *start = &raw.points[roll_below(&from, raw.count)];
        if (raw.filter.x == AXIS_STEP)
            raw.filter.min_step = start->step;
        else
            raw.filter.min_time = filter_place(&raw.filter, views.items, start->time);
        check_series(&from, walk, raw, &views);

        series_views_free(&views);
        store_remove(data, file);
        store_free(data);
        free(raw.points);
    }
    free(walk);
}

static void the_mean_of_the_largest_doubles_is_finite(void **state) {
    const point points[] = {scalar_point(0, 1, number_from_double(DBL_MAX)),
                            scalar_point(1, 2, number_from_double(DBL_MAX)),
                            scalar_point(2, 3, number_from_double(-DBL_MAX / 2))};
    summary sum = summary_empty();

    (void)state;
    summary_add(&sum, points, NULL, COUNT_OF(points));
    assert_true(fabs(number_to_double(summary_mean(&sum)) / DBL_MAX - 0.5) < 1e-15);
}

/* Points that are added together take a quicker way, unless one of them is out of the ordinary. */
static void an_odd_point_counts_anywhere_among_many(void **state) {
    enum { COUNT = 20 };
    const uint64_t usual = point_flags(NUMBER_FLOAT32, false, 0);
    const point odd[] = {
        {-5, 100, 0, usual},
        {INT64_MIN, 100, 0, usual},
        {INT64_MAX, 100, 0, usual},
        {3, 1, 0, usual},
        {3, -1, 0, usual},
        {3, 1e9, 0, usual},
        {3, NAN, 0, usual},
        {3, 100, number_from_double(7).bits, NUMBER_FLOAT64},
        {3, 100, number_from_float(NAN).bits, point_flags(NUMBER_FLOAT32, true, 1)}};

    (void)state;
    for (size_t tried = 0; tried < COUNT_OF(odd) * COUNT; tried++) {
        summary together = summary_empty(), apart = summary_empty();
        point points[COUNT];

        for (int i = 0; i < COUNT; i++)
            points[i] = (point){3, 100, number_from_float((float)i).bits, usual};
        points[tried % COUNT] = odd[tried / COUNT];
        summary_add(&together, points, NULL, COUNT);
        for (int i = 0; i < COUNT; i++)
            summary_add(&apart, &points[i], NULL, 1);

        assert_int_equal(together.low_step, apart.low_step);
        assert_int_equal(together.high_step, apart.high_step);
        assert_true(together.low_time == apart.low_time && together.high_time == apart.high_time);
        assert_int_equal(together.nonfinite, apart.nonfinite);
        assert_int_equal(summary_mean(&together).bits, summary_mean(&apart).bits);
    }
}

int buckets_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_the_raw_points_on_the_finest_grid_that_fits),
        cmocka_unit_test(the_mean_of_the_largest_doubles_is_finite),
        cmocka_unit_test(an_odd_point_counts_anywhere_among_many),
    };
    return cmocka_run_group_tests_name("buckets", tests, NULL, NULL);
}
