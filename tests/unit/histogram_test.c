#include <float.h>

#include "formats/tfevents/histogram.h"
#include "support.h"

static tensor tensor_of(const double *values, size_t stored, uint64_t elements) {
    return (tensor){dtype_find(DT_DOUBLE), elements, stored, (const uint8_t *)values,
                    sizeof *values};
}

static double mass(const histogram *built) {
    double sum = 0;

    for (size_t i = 0; i < built->bins; i++)
        sum += built->counts[i];
    return sum;
}

static void a_tensors_values_fall_between_the_edges_of_their_bins(void **state) {
    const double scales[] = {1, 1e-310, 1e-30, DBL_MAX};
    double values[200];
    dice from = {5};

    (void)state;
    for (size_t round = 0; round < 200; round++) {
        for (size_t i = 0; i < COUNT_OF(values); i++)
            values[i] = ((double)roll_below(&from, 61) / 30 - 1) * scales[round % COUNT_OF(scales)];

        tensor numbers = tensor_of(values, COUNT_OF(values), COUNT_OF(values));
        tally figures = tensor_tally(&numbers);
        histogram built;
        assert_true(histogram_from_tensor(&numbers, &figures, &built));
        assert_true(figures.mean >= figures.min && figures.mean <= figures.max);

        for (size_t bin = 0; bin < built.bins; bin++) {
            double inside = 0;
            for (size_t i = 0; i < COUNT_OF(values); i++)
                inside += values[i] >= built.edges[bin] &&
                          (values[i] < built.edges[bin + 1] || bin + 1 == built.bins);
            assert_true(built.counts[bin] == inside);
        }
        histogram_free(&built);
    }
}

static void a_repeated_last_value_is_counted_without_being_visited(void **state) {
    const double values[] = {2, NAN, -INFINITY};
    tensor numbers = tensor_of(values, 3, UINT64_C(1) << 50);
    tally figures = tensor_tally(&numbers);

    (void)state;
    assert_true(figures.nan == 1 && figures.pos_inf == 0 && figures.neg_inf == 0x1p50 - 2);
    assert_true(figures.min == 2 && figures.max == 2 && figures.mean == 2);
}

static void rebinning_shares_counts_by_overlap(void **state) {
    const double rows[] = {0, 2, 8, 2, 2, 5, 2, 6, 4};
    const double expected[] = {8, 5 + 1, 3};
    tensor numbers = tensor_of(rows, COUNT_OF(rows), COUNT_OF(rows));
    histogram built;

    (void)state;
    assert_true(histogram_from_rows(&numbers, &built) && histogram_rebin(&built, 1, 4, 3));
    assert_memory_equal(built.counts, expected, sizeof expected);
    histogram_free(&built);
}

static void rebinning_keeps_the_total_whatever_the_edges(void **state) {
    const double edges[] = {NAN, -INFINITY, -DBL_MAX, -1, 0, 1e-320, 0.5, 3, DBL_MAX, INFINITY};
    dice from = {6};

    (void)state;
    for (int round = 0; round < 5000; round++) {
        double rows[12];
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            rows[i] = i % 3 == 2 ? 25 : edges[roll_below(&from, COUNT_OF(edges))];
        double a = edges[2 + roll_below(&from, 7)], b = edges[2 + roll_below(&from, 7)];

        tensor numbers = tensor_of(rows, COUNT_OF(rows), COUNT_OF(rows));
        histogram built;
        assert_true(histogram_from_rows(&numbers, &built));
        assert_true(histogram_rebin(&built, fmin(a, b), fmax(a, b), 1 + roll_below(&from, 40)));
        assert_true(fabs(mass(&built) - 100) < 1e-9);
        for (size_t i = 0; i < built.bins; i++)
            assert_true(built.counts[i] >= 0 && built.edges[i] <= built.edges[i + 1]);
        histogram_free(&built);
    }
}

int histogram_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tensors_values_fall_between_the_edges_of_their_bins),
        cmocka_unit_test(a_repeated_last_value_is_counted_without_being_visited),
        cmocka_unit_test(rebinning_shares_counts_by_overlap),
        cmocka_unit_test(rebinning_keeps_the_total_whatever_the_edges),
    };
    return cmocka_run_group_tests_name("histogram", tests, NULL, NULL);
}
