#include <cjson/cJSON.h>

#include "base/json.h"
#include "base/text.h"
#include "support.h"

static void members_and_items_get_their_commas(void **state) {
    buffer out = {0};
    json to = json_into(&out);

    (void)state;
    json_open_object(&to, NULL);
    json_open_array(&to, "empty");
    json_close_array(&to);
    json_open_array(&to, "a\"b");
    json_add_number(&to, NULL, number_from_float(-INFINITY));
    json_add_figure(&to, NULL, NAN);
    json_add_step(&to, NULL, INT64_MIN);
    json_close_array(&to);
    json_add_text(&to, "none", NULL);
    json_close_object(&to);
    assert_string_equal(buffer_text(&out), "{\"empty\":[],\"a\\\"b\":[\"-Infinity\",null,"
                                           "-9223372036854775808],\"none\":null}");
    buffer_free(&out);
}

static void no_control_character_is_left_for_a_terminal(void **state) {
    const span lines[] = {span_of("\x1b[2J\x7f\xc2\x9b\xc2\xa9"), {(const uint8_t *)"\0\xff", 2}};
    buffer out = {0};
    json to = json_into(&out);

    (void)state;
    json_add_lines(&to, NULL, lines, COUNT_OF(lines));
    assert_string_equal(buffer_text(&out), "\"\\u001b[2J\\u007f\\u009b\xc2\xa9\\n\\u0000\\\\xff\"");
    buffer_free(&out);
}

static void any_bytes_read_back_as_their_clean_text(void **state) {
    static const char alphabet[] = "a\"\\\n\t\x01\x7f\xc2\x80\x9f\xa0\xc0\xe2\x82\xac\xff";
    dice from = {21};

    (void)state;
    for (int round = 0; round < 2000; round++) {
        uint8_t bytes[8];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)alphabet[roll_below(&from, strlen(alphabet))];

        span text = {bytes, roll_below(&from, sizeof bytes + 1)};
        char *clean = text_clean(text);
        buffer out = {0};
        json to = json_into(&out);
        json_open_array(&to, NULL);
        json_add_lines(&to, NULL, &text, 1);
        json_add_text(&to, NULL, clean);
        json_close_array(&to);

        cJSON *read = cJSON_Parse(buffer_text(&out));
        assert_non_null(read);
        assert_string_equal(cJSON_GetStringValue(cJSON_GetArrayItem(read, 0)), clean);
        assert_string_equal(cJSON_GetStringValue(cJSON_GetArrayItem(read, 1)), clean);
        cJSON_Delete(read);
        buffer_free(&out);
        free(clean);
    }
}

int json_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_and_items_get_their_commas),
        cmocka_unit_test(no_control_character_is_left_for_a_terminal),
        cmocka_unit_test(any_bytes_read_back_as_their_clean_text),
    };
    return cmocka_run_group_tests_name("json", tests, NULL, NULL);
}
