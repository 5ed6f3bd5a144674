/* One-pass binning, held against counting the values afterwards. */
#include <float.h>

#include "sample/binner.h"
#include "support.h"

enum { MAX_VALUES = 9000 };

static void expect_counts(const binner *bins, const double *values, size_t count) {
    double limits[BINNER_MAX_BINS], counts[BINNER_MAX_BINS], expected[BINNER_MAX_BINS] = {0};
    size_t buckets = binner_buckets(bins, limits, counts), nan = 0, above = 0, below = 0;
    double min = INFINITY, max = -INFINITY;

    for (const double *value = values; value < values + count; value++) {
        nan += isnan(*value) != 0;
        above += *value == INFINITY;
        below += *value == -INFINITY;
        if (!isfinite(*value))
            continue;

        size_t bucket = 0;
        while (bucket + 1 < buckets && *value >= limits[bucket])
            bucket++;
        expected[bucket]++;
        min = fmin(min, *value);
        max = fmax(max, *value);
    }

    assert_true(bins->nan == nan && bins->pos_inf == above && bins->neg_inf == below);
    assert_int_equal(bins->finite, count - nan - above - below);
    assert_true(bins->min == min && bins->max == max);
    assert_int_equal(buckets > 0, bins->finite > 0);
    for (size_t i = 0; i < buckets; i++) {
        assert_true(counts[i] == expected[i]);
        assert_true(limits[i] > (i ? limits[i - 1] : min) || min == max);
    }
}

/* The spread grows along the array, so that the grid must widen again and again. */
static double random_value(dice *from, double centre, double spread, size_t odd_one_in) {
    static const double odd[] = {NAN,    INFINITY, -INFINITY, 0,      -0.0,
                                 -1e-45, -5e-324,  -FLT_MAX,  DBL_MAX};

    if (odd_one_in && !roll_below(from, odd_one_in))
        return odd[roll_below(from, roll_below(from, 8) ? 3 : COUNT_OF(odd))];
    return centre + spread * floor(roll_unit(from) * 512 - 256) / 256;
}

static void check_random_arrays(bool as_floats, int max_exponent) {
    static const size_t odd_rates[] = {0, 0, 3000, 5, 1};
    double *values = must_alloc(MAX_VALUES * sizeof *values);
    float *floats = must_alloc(MAX_VALUES * sizeof *floats);
    dice from = {18};

    for (size_t round = 0; round < 300; round++) {
        size_t count = roll_below(&from, round % 2 ? MAX_VALUES : 20);
        int exponent = (int)roll_below(&from, 2 * (size_t)max_exponent) - max_exponent - 20;
        double spread = ldexp(1, exponent), growth = 1 + roll_unit(&from) / 500;
        double centre = round % 3 ? 0 : ldexp(-1, exponent + (int)roll_below(&from, 40));
        for (size_t i = 0; i < count; i++) {
            values[i] = random_value(&from, centre, spread *= growth, odd_rates[round % 5]);
            floats[i] = fabs(values[i]) > FLT_MAX ? (values[i] > 0 ? INFINITY : -INFINITY)
                                                  : (float)values[i];
            values[i] = as_floats ? floats[i] : values[i];
        }

        binner bins;
        binner_start(&bins);
        for (size_t done = 0, piece; done < count; done += piece) {
            piece = 1 + roll_below(&from, count - done);
            if (as_floats)
                binner_add_floats(&bins, floats + done, piece);
            else
                binner_add_doubles(&bins, values + done, piece);
        }
        expect_counts(&bins, values, count);
    }
    free(values);
    free(floats);
}

static void floats_of_any_range_are_counted_exactly(void **state) {
    (void)state;
    check_random_arrays(true, FLT_MAX_EXP + 10);
}

static void doubles_of_any_range_are_counted_exactly(void **state) {
    (void)state;
    check_random_arrays(false, DBL_MAX_EXP + 40);
}

static void a_narrow_range_far_from_zero_still_gets_over_a_hundred_buckets(void **state) {
    double limits[BINNER_MAX_BINS], counts[BINNER_MAX_BINS];
    float values[1000];
    binner bins;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = 1 + (float)i * 1e-6F;
    binner_start(&bins);
    binner_add_floats(&bins, values, COUNT_OF(values));
    assert_in_range(binner_buckets(&bins, limits, counts), 128, 256);
    assert_true(fabs(bins.sum - 1000.4995) < 1e-4);
}

int binner_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_of_any_range_are_counted_exactly),
        cmocka_unit_test(doubles_of_any_range_are_counted_exactly),
        cmocka_unit_test(a_narrow_range_far_from_zero_still_gets_over_a_hundred_buckets),
    };
    return cmocka_run_group_tests_name("binner", tests, NULL, NULL);
}
