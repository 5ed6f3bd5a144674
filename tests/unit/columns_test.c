#include "store/columns.h"
#include "support.h"

enum { WORDS = 5 };

static void every_width_and_count_comes_back_within_the_bound(void **state) {
    uint64_t rows[COLUMNS_MAX_ROWS][WORDS], decoded[COLUMNS_MAX_ROWS][WORDS];
    dice from = {7};

    (void)state;
    for (size_t count = 1; count <= COLUMNS_MAX_ROWS; count++) {
        for (unsigned shift = 0; shift < 64; shift++) {
            for (size_t row = 0; row < count; row++) {
                rows[row][0] = roll_bits(&from) >> shift;
                rows[row][1] = UINT64_MAX - row * shift;
                rows[row][2] = roll_bits(&from) << shift;
                rows[row][3] = shift;
                rows[row][4] = 0 - (roll_bits(&from) >> shift);
            }

            size_t bound = COLUMNS_BOUND(sizeof *rows, count);
            uint8_t *coded = must_zalloc(bound + COLUMNS_PADDING, 1);
            const uint8_t *end = columns_encode(coded, rows, sizeof *rows, count);
            assert_true((size_t)(end - coded) <= bound);
            span rest = {coded, (size_t)(end - coded)};
            columns_decode(&rest, decoded, sizeof *rows, count);
            assert_ptr_equal(rest.data, end);
            assert_memory_equal(decoded, rows, count * sizeof *rows);
            free(coded);
        }
    }
}

static void a_regular_stride_takes_no_bits(void **state) {
    uint64_t rows[COLUMNS_MAX_ROWS][WORDS] = {{0}};
    uint8_t coded[sizeof rows];

    (void)state;
    for (uint64_t i = 0; i < COLUMNS_MAX_ROWS; i++)
        rows[i][0] = 10 * i;
    assert_int_equal(columns_encode(coded, rows, sizeof *rows, COLUMNS_MAX_ROWS) - coded,
                     3 * WORDS);
}

static void bytes_that_are_cut_short_are_not_read_past(void **state) {
    uint64_t rows[COLUMNS_MAX_ROWS][WORDS] = {{0}};
    uint8_t coded[COLUMNS_BOUND(sizeof *rows, COLUMNS_MAX_ROWS) + COLUMNS_PADDING];
    dice from = {8};

    (void)state;
    for (size_t i = 0; i < COLUMNS_MAX_ROWS; i++)
        rows[i][1] = roll_bits(&from) >> 20;
    size_t whole = (size_t)(columns_encode(coded, rows, sizeof *rows, COLUMNS_MAX_ROWS) - coded);
    for (size_t size = 0; size < whole; size++) {
        uint8_t *cut = memcpy(must_zalloc(size + COLUMNS_PADDING, 1), coded, size);
        span rest = {cut, size};
        columns_decode(&rest, rows, sizeof *rows, COLUMNS_MAX_ROWS);
        assert_true(rest.data + rest.size == cut + size && rest.size <= size);
        free(cut);
    }
}

int columns_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_and_count_comes_back_within_the_bound),
        cmocka_unit_test(a_regular_stride_takes_no_bits),
        cmocka_unit_test(bytes_that_are_cut_short_are_not_read_past),
    };
    return cmocka_run_group_tests_name("columns", tests, NULL, NULL);
}
