#include "base/json_scan.h"
#include "support.h"

/* One letter for each token, up to the first that fails. */
static void check_kinds(const char *text, const char *expected) {
    json_scanner scanner = {0};
    buffer kinds = {0};
    span rest = span_of(text);
    json_kind kind;

    do {
        kind = json_scan(&scanner, &rest).kind;
        buffer_putc(&kinds, "?!D{[)ks1tfn"[kind]);
    } while (!json_has_failed(kind));
    assert_string_equal(buffer_text(&kinds), expected);
    buffer_free(&kinds);
}

static void takes_what_programs_write(void **state) {
    (void)state;
    check_kinds("{\"a\": [1, \"\\\"\\\\\", true, false, null], \"b\": {}}\n", "{k[1stfn)k{))?");
    check_kinds("[NaN, -Infinity, inf, +1, .5, 1., 01, 1E-3,]", "[11111111)?");
    check_kinds("{\"a\tb\": \"C:\\data\",}", "{ks)?");
}

static void a_token_at_the_very_end_is_incomplete(void **state) {
    static const char *const texts[] = {"[",     "[1",   "[1e",   "[1e-", "[-",      "[Inf",
                                        "[Infi", "[tru", "[null", "[\"a", "[\"a\\\""};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check_kinds(texts[i], "[?");
}

static void punctuation_is_checked(void **state) {
    static const char *const cases[][2] = {
        {"[1 2]", "[1!"}, {"[,]", "[!"},         {"[1,,]", "[1!"},     {"[1}", "[1!"},
        {"{1: 2}", "{!"}, {"{\"a\"}", "{k!"},    {"{\"a\":}", "{k!"},  {"{\"a\" 1}", "{k!"},
        {"[1x]", "[!"},   {"[1e]", "[!"},        {"[\"a\nb\"]", "[!"}, {"[],", "[)!"},
        {"]", "!"},       {"[\"a\": 1]", "[s!"}, {"{} {}", "{)!"},     {"[nul]", "[!"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_kinds(cases[i][0], cases[i][1]);
}

static void escapes_are_undone(void **state) {
    static const char *const cases[][2] = {
        {"\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"", "\"\\/\b\f\n\r\t"},
        {"\"\\u0041\\u00E9\\u20ac\\ud83d\\ude00\"", "A\u00e9\u20ac\U0001f600"},
        {"\"\\ud83d\\u0041\\ude00\"", "\xed\xa0\xbd\x41\xed\xb8\x80"},
        {"\"C:\\users\\me\\u12\"", "C:\\users\\me\\u12"},
    };
    buffer scratch = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        span text = span_of(cases[i][0]);
        json_token token = json_scan_value(&text);
        assert_true(span_equal(json_string(&token, &scratch), span_of(cases[i][1])));
    }
    buffer_free(&scratch);
}

int json_scan_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_what_programs_write),
        cmocka_unit_test(a_token_at_the_very_end_is_incomplete),
        cmocka_unit_test(punctuation_is_checked),
        cmocka_unit_test(escapes_are_undone),
    };
    return cmocka_run_group_tests_name("json scan", tests, NULL, NULL);
}
