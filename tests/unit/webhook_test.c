/* Nothing here is sent anywhere. */
#include "alerts/webhook.h"
#include "base/text.h"
#include "support.h"

static void the_url_decides_the_shape(void **state) {
    static const struct {
        const char *text;
        webhook_shape shape;
    } cases[] = {
        {"https://ntfy.sh/topic", SHAPE_NTFY},
        {"HTTPS://user:p@ss@Push.NTFY.example:8443/topic", SHAPE_NTFY},
        {"ntfy+http://[::1]:8080/services/T1", SHAPE_NTFY},
        {"https://hooks.slack.com/triggers/T1/2/key", SHAPE_SLACK},
        {"https://relay.example/services/T1/B2/key", SHAPE_SLACK},
        {"https://discord.com/api/v10/webhooks/1/key", SHAPE_DISCORD},
        {"https://canary.discord.com/api/v10/webhooks/1/key", SHAPE_DISCORD},
        {"https://relay.example/api/webhooks/1/key", SHAPE_DISCORD},
        {"slack+https://discord.com/api/webhooks/1/key/slack", SHAPE_SLACK},
        {"json+https://ntfy.example/api/webhooks/1", SHAPE_JSON},
        {"https://ntfy:ntfy@example.org/ntfy", SHAPE_JSON},
        {"https://hooks.slack.com.example/services/alerts", SHAPE_JSON},
        {"https://example.org?next=/api/webhooks/1", SHAPE_JSON},
    };
    (void)state;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        webhook parsed;
        assert_true(webhook_parse(cases[i].text, &parsed));
        assert_int_equal(parsed.shape, cases[i].shape);
        assert_ptr_equal(parsed.url, text_find_ignoring_case(cases[i].text, "http"));
    }
}

static void only_http_and_https_are_taken(void **state) {
    static const char *const refused[] = {"",
                                          "ntfy.sh/topic",
                                          "ntfy+",
                                          "ftp://a.example",
                                          "file:///a",
                                          "http://",
                                          "http:///a",
                                          "http://user@:80",
                                          "http://a.example/b c",
                                          "http://a.example\n"};
    (void)state;

    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        webhook parsed;
        assert_false(webhook_parse(refused[i], &parsed));
    }
}

static char *request_with(webhook_shape shape, const char *piece, size_t count) {
    buffer message = {0};

    for (size_t i = 0; i < count; i++)
        buffer_puts(&message, piece);
    char *request = webhook_request(&(webhook){shape, "http://a.example"},
                                    &(webhook_post){"quiet", buffer_text(&message), "{}", false});
    buffer_free(&message);
    assert_true(text_is_utf8(span_of(request)));
    return request;
}

static void a_long_message_is_cut_between_characters(void **state) {
    char *whole = request_with(SHAPE_DISCORD, "é", 1000);
    char *cut = request_with(SHAPE_DISCORD, "é", 1001);
    char *escaped = request_with(SHAPE_SLACK, "&", 1000);
    (void)state;

    assert_null(strstr(whole, "…"));
    assert_int_equal(strstr(cut, "…") - strstr(cut, "é"), 1996);
    assert_non_null(strstr(escaped, "&amp;…"));
    free(whole);
    free(cut);
    free(escaped);
}

int webhook_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_url_decides_the_shape),
        cmocka_unit_test(only_http_and_https_are_taken),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
    };
    return cmocka_run_group_tests_name("webhook", tests, NULL, NULL);
}
