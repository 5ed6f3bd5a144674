#include <float.h>
#include <stdio.h>

#include "base/shortest.h"
#include "support.h"

static void expect_text(number value, const char *expected) {
    buffer text = {0};

    number_print(&text, value);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void prints_each_type_in_its_shortest_form(void **state) {
    (void)state;
    expect_text(number_from_float(0.1F), "0.1");
    expect_text(number_from_double(0.1F), "0.10000000149011612");
    expect_text(number_from_float(1000), "1000");
    expect_text(number_from_float(FLT_MAX), "3.4028235e+38");
    expect_text(number_from_float(1e-45F), "1e-45");
    expect_text(number_from_double(-1798172303.125), "-1798172303.125");
    expect_text(number_from_double(0.000001), "0.000001");
    expect_text(number_from_double(1.5e-7), "1.5e-7");
    expect_text(number_from_double(0x1p53), "9007199254740992");
    expect_text(number_from_double(1e23), "1e+23");
    expect_text(number_from_double(-DBL_MAX), "-1.7976931348623157e+308");
    expect_text(number_from_double(5e-324), "5e-324");
    expect_text(number_from_double(0), "0");
    expect_text(number_from_double(-0.0), "-0.0");
    expect_text(number_from_float(-NAN), "NaN");
    expect_text(number_from_float(-INFINITY), "-Infinity");
    expect_text(number_from_int(INT64_MIN), "-9223372036854775808");
    expect_text((number){UINT64_MAX, NUMBER_UINT64}, "18446744073709551615");
}

static bool reads_back(const char *text, number value) {
    number parsed = value.type == NUMBER_FLOAT32 ? number_from_float(strtof(text, NULL))
                                                 : number_from_double(strtod(text, NULL));
    return parsed.bits == value.bits;
}

/* libc is the judge: the text reads back, printf cannot do that with a digit less, and where printf
 * can with as many, it chooses the same ones.
 */
static void check_against_libc(number value) {
    double real = number_to_double(value);
    if (!isfinite(real) || real == 0)
        return;

    buffer text = {0};
    number_print(&text, value);
    assert_true(reads_back(buffer_text(&text), value));

    decimal ours =
        value.type == NUMBER_FLOAT32 ? shortest_float((float)real) : shortest_double(real);
    int digits = snprintf(NULL, 0, "%llu", (unsigned long long)ours.digits);
    char theirs[40];
    snprintf(theirs, sizeof theirs, "%.*e", digits - 1, real);
    if (reads_back(theirs, value))
        assert_true(strtold(theirs, NULL) == strtold(text.data, NULL));
    if (digits > 1) {
        snprintf(theirs, sizeof theirs, "%.*e", digits - 2, real);
        assert_false(reads_back(theirs, value));
    }
    buffer_free(&text);
}

static void random_reals_read_back_and_are_shortest(void **state) {
    dice from = {1};

    (void)state;
    for (int i = 0; i < 50000; i++) {
        check_against_libc((number){roll_bits(&from), NUMBER_FLOAT64});
        check_against_libc((number){(uint32_t)roll_bits(&from), NUMBER_FLOAT32});
        check_against_libc(number_from_double((double)roll_below(&from, 1000000) / 1000));
    }
}

static void powers_of_two_and_their_neighbours_read_back(void **state) {
    (void)state;
    for (uint64_t exponent = 0; exponent < 2047; exponent++) {
        for (uint64_t offset = 0; offset < 3; offset++) {
            check_against_libc((number){(exponent << 52) + offset - 1, NUMBER_FLOAT64});
            check_against_libc((number){(uint32_t)((exponent << 23) + offset - 1), NUMBER_FLOAT32});
        }
    }
}

static void parsing_takes_whole_decimal_numbers_only(void **state) {
    const char *const refused[] = {"", " 1", "1 ", "1x", "0x10", "nan", "--1"};
    int64_t integer;
    double real;

    (void)state;
    assert_true(number_parse_int("-9223372036854775808", &integer) && integer == INT64_MIN);
    assert_false(number_parse_int("9223372036854775808", &integer));
    assert_true(number_parse_double("2.5e-3", &real) && real == 0.0025);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(number_parse_int(refused[i], &integer) ||
                     number_parse_double(refused[i], &real));
}

int number_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_each_type_in_its_shortest_form),
        cmocka_unit_test(random_reals_read_back_and_are_shortest),
        cmocka_unit_test(powers_of_two_and_their_neighbours_read_back),
        cmocka_unit_test(parsing_takes_whole_decimal_numbers_only),
    };
    return cmocka_run_group_tests_name("number", tests, NULL, NULL);
}
