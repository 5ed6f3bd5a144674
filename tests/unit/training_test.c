/* The demo's story, at full speed. */
#include "demo/training.h"
#include "health/health.h"
#include "support.h"
#include "tail/tail.h"

enum { STEPS = 700 };

static void only_the_highest_learning_rate_diverges_and_the_others_learn(void **state) {
    const char *logdir = *state;
    training *all = training_new(logdir);

    for (int step = 0; step < STEPS; step++)
        assert_true(training_step(all));
    training_free(all);

    tail_options options = {.paths = {&logdir, 1, 1}};
    store *data = store_new();
    tail *follower = tail_start(data, &options);
    assert_true(store_wait_loaded(data, INFINITY));

    selection which = selection_all();
    run_view_list runs = view_runs(data, &which, true, 0);
    name_filter_add_name(&which.tags, "loss/validation");
    series_view_list losses = view_series(data, &which);
    point_filter every = filter_all();
    scan *walk = scan_new();

    assert_int_equal(runs.count, 3);
    for (size_t i = 0; i < runs.count; i++) {
        bool is_too_fast = strcmp(runs.items[i].name->text, "lr-1") == 0;
        verdict *judged = health_judge(walk, &runs.items[i], &(health_options){0}, 0);
        summary loss = scan_summarize(walk, &losses.items[i], &every);
        assert_int_equal(judged->state, is_too_fast ? STATE_DIVERGED : STATE_OK);
        assert_true(is_too_fast || loss.min.step > STEPS / 2);
        verdict_release(judged);
    }

    free(walk);
    series_views_free(&losses);
    run_views_free(&runs);
    selection_free(&which);
    tail_stop(follower);
    store_free(data);
}

int training_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_highest_learning_rate_diverges_and_the_others_learn),
    };
    return cmocka_run_group_tests_name("training", tests, make_scratch_folder,
                                       remove_scratch_folder);
}
