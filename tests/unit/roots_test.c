#include "formats/table.h"
#include "support.h"
#include "tail/roots.h"

/* `paths` and `expected` have their items apart by spaces. */
static void expect_names(const char *paths, const char *expected) {
    char *words = must_strdup(paths), *rest = words;
    string_list given = {0};
    buffer joined = {0};

    while (rest)
        *list_add(&given) = strsep(&rest, " ");
    char **names = roots_run_names(given.items, given.count);
    for (size_t i = 0; i < given.count; i++) {
        buffer_printf(&joined, "%s%s", i ? " " : "", names[i]);
        free(names[i]);
    }

    assert_string_equal(buffer_text(&joined), expected);
    buffer_free(&joined);
    list_free(&given);
    free(names);
    free(words);
}

static void names_start_below_what_the_paths_share(void **state) {
    (void)state;
    expect_names("absent/logs/", ".");
    expect_names("absent/lr-1 absent/lr-10", "lr-1 lr-10");
    expect_names("absent absent/a", ". a");
    expect_names("./absent//a/ absent/b/../c", "a c");
    expect_names("/absent-1/a /absent-2", "absent-1/a absent-2");
    expect_names("absent/a/x.tfevents absent/a/y.tfevents", ". .");
}

static void hidden_files_are_no_event_files(void **state) {
    (void)state;
    assert_non_null(format_of_file("events.out.tfevents"));
    assert_null(format_of_file(".events.out.tfevents.1.host.Xy12Zq"));
    assert_null(format_of_file("model.ckpt"));
}

int roots_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_start_below_what_the_paths_share),
        cmocka_unit_test(hidden_files_are_no_event_files),
    };
    return cmocka_run_group_tests_name("roots", tests, NULL, NULL);
}
