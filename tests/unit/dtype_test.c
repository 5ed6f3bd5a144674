#include "formats/tfevents/dtype.h"
#include "support.h"

enum { INT8 = 6, UINT16 = 17, BFLOAT16 = 14, HALF = 19, E5M2 = 24, E4M3FN = 25, E4M3FNUZ = 26 };

static double value_of(int32_t code, uint64_t bits) {
    return number_to_double(dtype_number(dtype_find(code), bits));
}

static void every_bfloat16_is_the_top_half_of_a_float32(void **state) {
    (void)state;
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
        number ours = dtype_number(dtype_find(BFLOAT16), bits), wide = {bits << 16, NUMBER_FLOAT32};
        if (isnan(number_to_double(wide)))
            assert_true(isnan(number_to_double(ours)));
        else
            assert_int_equal(ours.bits, wide.bits);
    }
}

static void small_floats_have_their_formats_limits(void **state) {
    (void)state;
    assert_true(value_of(HALF, 0x7bff) == 65504 && value_of(HALF, 1) == 0x1p-24);
    assert_true(value_of(HALF, 0xfc00) == -INFINITY && isnan(value_of(HALF, 0x7c01)));
    assert_true(value_of(E5M2, 0x7b) == 57344 && value_of(E5M2, 0x7c) == INFINITY);
    assert_true(value_of(E4M3FN, 0x7e) == 448 && isnan(value_of(E4M3FN, 0xff)));
    assert_true(value_of(E4M3FNUZ, 0xff) == -240 && isnan(value_of(E4M3FNUZ, 0x80)));
}

static void integers_use_only_their_own_bits(void **state) {
    (void)state;
    assert_true(value_of(INT8, 0x80) == -128 && value_of(INT8, 0xffffff7f) == 127);
    assert_true(value_of(UINT16, 0xffffffff) == 65535);
}

static void codes_that_hold_no_numbers_are_not_found(void **state) {
    const int32_t codes[] = {0, DT_STRING, DT_RESOURCE, DT_VARIANT, 99, 100, -1, INT32_MAX};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        assert_null(dtype_find(codes[i]));
    assert_ptr_equal(dtype_find(100 + DT_FLOAT), dtype_find(DT_FLOAT));
}

int dtype_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bfloat16_is_the_top_half_of_a_float32),
        cmocka_unit_test(small_floats_have_their_formats_limits),
        cmocka_unit_test(integers_use_only_their_own_bits),
        cmocka_unit_test(codes_that_hold_no_numbers_are_not_found),
    };
    return cmocka_run_group_tests_name("dtype", tests, NULL, NULL);
}
