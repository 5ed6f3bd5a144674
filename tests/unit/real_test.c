#include "base/real.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "support.h"

enum { ROUNDS = 30000, MAX_TEXT_BYTES = 1200 };

/* The copy has no NUL after it, so that the sanitizer sees any read past its end. */
static void check(const char *text) {
    size_t size = strlen(text);
    uint8_t *copy = must_alloc(size + !size);
    char *end;
    double expected = strtod(text, &end), found = 0;

    for (size_t i = 0; i < size; i++)
        copy[i] = (uint8_t)text[i];
    size_t taken = real_scan((span){copy, size}, &found);
    free(copy);

    bool is_same = isnan(expected) ? isnan(found) : load_u64(&found) == load_u64(&expected);
    if (taken != (size_t)(end - text) || (taken && !is_same))
        fail_msg("%s gave %a in %zu bytes, not %a", text, found, taken, expected);
}

static void check_printed(int digits, long double real) {
    char text[MAX_TEXT_BYTES];

    snprintf(text, sizeof text, "%.*Le", digits - 1, real);
    check(text);
}

static double random_double(dice *from) {
    uint64_t bits = roll_bits(from) >> (roll_below(from, 8) ? 0 : 12 + roll_below(from, 52));

    return isfinite(load_double(&bits)) ? load_double(&bits) : DBL_MAX;
}

static void takes_the_same_bytes_as_strtod(void **state) {
    static const char *const texts[] = {
        "",           "-",          ".",  "-.e1",     "e5",       "1e",       "1e+",
        "1.e2",       "+.5x",       "-0", "1..2",     "1e2.",     "1,5",      "--1",
        "NaN",        "-nan",       "in", "-Infinit", "INFINITY", "0e999999", "1.2345678\xb1",
        "1.234567:8", "1.234567/8",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check(texts[i]);
}

static void rounds_as_strtod_at_the_edges(void **state) {
    static const char *const texts[] = {
        "9007199254740993",
        "9007199254740995",
        "9007199254740993.0000000001",
        "18446744073709551615",
        "18446744073709551616",
        "9999999999999999999",
        "1.7976931348623158e308",
        "1.7976931348623159e308",
        "2.2250738585072011e-308",
        "2.2250738585072014e-308",
        "2.4703282292062327e-324",
        "2.4703282292062328e-324",
        "1e23",
        "1e99999999999999999999",
        "-1e-99999999999999999999",
        "0.99999999999999999",
        "0.000000000000000000000000000000123456789012345678",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check(texts[i]);
}

static void reads_printed_doubles(void **state) {
    dice from = {1};

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        check_printed(17, random_double(&from));
        check_printed(1 + (int)roll_below(&from, 25), random_double(&from));
    }
}

/* Where long double is wider than double, it holds the middle of two doubles exactly. */
static void reads_numbers_at_and_near_the_middle_of_two_doubles(void **state) {
    dice from = {2};

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        double real = round % 2 ? random_double(&from)
                                : ldexp(1 + roll_unit(&from), 45 + (int)roll_below(&from, 20));
        long double middle = (long double)real / 2 + (long double)nextafter(real, 0) / 2;
        check_printed(17 + (int)roll_below(&from, 4), middle);
        if (round % 25 == 0)
            check_printed(800, middle);
    }
}

static void reads_any_digits(void **state) {
    dice from = {3};
    buffer text = {0};

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        size_t count = 1 + roll_below(&from, 45), zeros = roll_below(&from, count);
        size_t point_at = roll_below(&from, count + 1);

        text.size = 0;
        for (size_t i = 0; i < count; i++)
            buffer_printf(&text, "%s%zu", i == point_at ? "." : "",
                          i < zeros ? 0 : roll_below(&from, 10));
        if (roll_below(&from, 2))
            buffer_printf(&text, "e%d", (int)roll_below(&from, 720) - 360);
        buffer_puts(&text, roll_below(&from, 2) ? ",12345678" : "");
        check(buffer_text(&text));
    }
    buffer_free(&text);
}

int real_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_same_bytes_as_strtod),
        cmocka_unit_test(rounds_as_strtod_at_the_edges),
        cmocka_unit_test(reads_printed_doubles),
        cmocka_unit_test(reads_numbers_at_and_near_the_middle_of_two_doubles),
        cmocka_unit_test(reads_any_digits),
    };
    return cmocka_run_group_tests_name("real", tests, NULL, NULL);
}
