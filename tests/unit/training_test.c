/* The demo's story, at full speed. */
#include "demo/training.h"
#include "health/verdict_cache.h"
#include "support.h"
#include "tail/tail.h"

enum { STEPS = 900 };

static void assert_learns(const report *run, summary loss) {
    assert_int_equal(run->judged->state, STATE_OK);
    assert_int_equal(run->judged->notes.count, 0);
    assert_true(loss.min.step > STEPS / 2);
}

static void assert_fails(const report *run, finding_kind kind, const char *evidence_tag) {
    const finding *first = run->judged->first;
    bool has_evidence = false;

    assert_non_null(first);
    assert_int_equal(first->kind, kind);
    for (size_t i = 0; i < first->before.count; i++)
        has_evidence |= strcmp(first->before.items[i].tag->text, evidence_tag) == 0;
    assert_true(has_evidence);
}

static void one_run_overflows_one_blows_up_and_the_others_learn(void **state) {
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
    health_options judging = {0};
    verdict_cache *verdicts = verdict_cache_new(data, &judging);
    report_list runs = verdict_cache_report(verdicts, &which);
    name_filter_add_name(&which.tags, "loss/validation");
    series_view_list losses = view_series(data, &which);
    point_filter every = filter_all();
    scan *walk = scan_new();

    assert_int_equal(runs.count, 4);
    assert_learns(&runs.items[0], scan_summarize(walk, &losses.items[0], &every));
    assert_learns(&runs.items[1], scan_summarize(walk, &losses.items[1], &every));
    assert_fails(&runs.items[2], FINDING_NONFINITE, "learning_rate");
    assert_fails(&runs.items[3], FINDING_BLOWUP, "learning_rate");
    assert_int_equal(scan_summarize(walk, &losses.items[3], &every).nonfinite, 0);

    free(walk);
    series_views_free(&losses);
    reports_free(&runs);
    verdict_cache_free(verdicts);
    selection_free(&which);
    tail_stop(follower);
    store_free(data);
}

int training_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_run_overflows_one_blows_up_and_the_others_learn),
    };
    return cmocka_run_group_tests_name("training", tests, make_scratch_folder,
                                       remove_scratch_folder);
}
