#include "base/text.h"
#include "support.h"

static void expect_clean(span bytes, const char *expected) {
    char *clean = text_clean(bytes);

    assert_string_equal(clean, expected);
    free(clean);
}

static void valid_utf8_stays_as_it_is(void **state) {
    (void)state;
    expect_clean(span_of("loss/é € \xf0\x9f\x94\xa5 <b>\n"), "loss/é € \xf0\x9f\x94\xa5 <b>\n");
    expect_clean((span){NULL, 0}, "");
}

static void other_bytes_are_spelled_out(void **state) {
    (void)state;
    expect_clean(span_of("a\xff!"), "a\\xff!");
    expect_clean(span_of("\xe2\x82"), "\\xe2\\x82");                   /* cut short */
    expect_clean(span_of("\xc0\x80"), "\\xc0\\x80");                   /* overlong */
    expect_clean(span_of("\xed\xa0\x80"), "\\xed\\xa0\\x80");          /* a surrogate */
    expect_clean(span_of("\xf4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80"); /* past Unicode */
    expect_clean((span){(const uint8_t *)"x\0y", 3}, "x" TEXT_NUL "y");
}

static void a_terminal_gets_no_control_character(void **state) {
    buffer shown = {0};

    (void)state;
    text_append_printable(&shown, "é\x1b[2J\r\n\x7f\xc2\x9b" TEXT_NUL "\xff");
    assert_string_equal(buffer_text(&shown), "é\\x1b[2J\\x0d\\x0a\\x7f\\x9b\\x00\\xff");
    buffer_free(&shown);
}

int text_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_utf8_stays_as_it_is),
        cmocka_unit_test(other_bytes_are_spelled_out),
        cmocka_unit_test(a_terminal_gets_no_control_character),
    };
    return cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
