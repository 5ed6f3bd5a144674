/* When alerts fire. Time is a number here, so a minute's wait takes none. */
#include "alerts/decide.h"
#include "store/batch.h"
#include "support.h"

enum { MAX_FILES = 3 };

/* One run, whose files each log a single tag. */
typedef struct {
    store *data;
    source *files[MAX_FILES];
    size_t file_count;
    segment *part;
    file_facts facts;
    int64_t step;

    double now;
    health_options health;
    alert_rules rules;
    run_alerts said;
    buffer heard;
} world;

static void hear(void *context, const alert *raised) {
    buffer_printf(context, "%s ", alert_kind_name(raised->kind));
}

static void open_file(world *run, const char *tag_name, int64_t first_step) {
    label *tag = label_new(tag_name);
    char *path = must_format("file-%zu", run->file_count);
    source *file = run->files[run->file_count++] = source_new(run->data, path);

    store_attach(run->data, file, "r", NULL);
    run->part = segment_new(file, tag, KIND_SCALAR, NULL, 0);
    run->facts = (file_facts){0};
    run->step = first_step;
    label_release(tag);
    free(path);
}

/* Logs a point a second: "." is finite, and "N" is NaN. */
static void log_points(world *run, const char *pattern) {
    batch pending = {0};

    for (; *pattern; pattern++) {
        number value = number_from_float(*pattern == 'N' ? NAN : 1);
        *batch_add(&pending, run->part, NULL) = scalar_point(run->step++, ++run->now, value);
        timeline_add(&run->facts.times, run->now);
    }
    store_commit(run->data, run->files[run->file_count - 1], &pending, &run->facts);
    batch_free(&pending);
}

/* Lets time pass, looks at the run, and expects these alerts. */
static void expect_after(world *run, double seconds, const char *expected) {
    selection all = selection_all();
    run_view_list views = view_runs(run->data, &all, true, run->now += seconds);
    scan *walk = scan_new();
    report latest = {views.items[0], health_judge(walk, views.items, &run->health, run->now),
                     health_next_change(&views.items[0].times, &run->health, run->now)};

    run->heard.size = 0;
    alerts_update(&run->said, &latest, &run->rules, run->now);
    assert_string_equal(buffer_text(&run->heard), expected);
    verdict_release(latest.judged);
    run_views_free(&views);
    free(walk);
}

static void expect_on(world *run, const char *pattern, const char *expected) {
    log_points(run, pattern);
    expect_after(run, 0, expected);
}

static int make_world(void **state) {
    world *run = *state = must_zalloc(1, sizeof *run);

    run->data = store_new();
    run->now = 1000;
    run->rules = (alert_rules){.began = run->now, .deliver = hear, .context = &run->heard};
    return 0;
}

static int free_world(void **state) {
    world *run = *state;

    for (size_t i = 0; i < run->file_count; i++)
        store_remove(run->data, run->files[i]);
    store_free(run->data);
    buffer_free(&run->heard);
    free(run);
    return 0;
}

/* The run as it is when watching begins. */
static world *begin_with(void **state, const char *tag, const char *pattern, bool only_new_points) {
    world *run = *state;

    open_file(run, tag, 0);
    log_points(run, pattern);
    store_finish_loading(run->data);
    run->rules.only_new_points = only_new_points;
    expect_after(run, 0, "");
    return run;
}

static void each_change_is_told_once(void **state) {
    world *run = begin_with(state, "loss", "...", false);

    expect_on(run, "NN", "");
    expect_on(run, "N", "diverged ");
    expect_on(run, "NNN", "");
    expect_on(run, ".", "recovered ");
    expect_after(run, 599, "");
    expect_after(run, 2, "quiet ");
    expect_after(run, 9999, "");
    expect_on(run, "NNN", "diverged ");
}

static void a_blip_is_never_told(void **state) {
    world *run = begin_with(state, "loss", "...", false);

    expect_on(run, "NN", "");
    expect_after(run, 59, "");
    expect_on(run, ".", "");
    expect_after(run, 120, "");
}

static void one_nan_and_then_silence_is_told_after_a_minute(void **state) {
    world *run = begin_with(state, "loss", "...", true);

    expect_on(run, "N", "");
    assert_true(run->said.due == run->now + 60);
    expect_after(run, 59, "");
    expect_after(run, 1, "diverged ");
}

static void a_divergence_from_before_the_start_is_no_news_but_its_end_is(void **state) {
    world *run = begin_with(state, "loss", "..NNN", false);

    expect_on(run, "NNN", "");
    open_file(run, "loss", 1);
    expect_on(run, ".", "recovered ");
}

static void a_divergence_that_is_just_beginning_at_the_start_is_told(void **state) {
    world *run = begin_with(state, "loss", "..N", false);

    expect_after(run, 120, "");
    expect_on(run, "NN", "diverged ");
}

static void a_run_with_one_step_does_not_go_quiet(void **state) {
    world *run = begin_with(state, "loss", ".", false);

    expect_after(run, 601, "");
}

static void old_nans_and_a_new_blip_do_not_cancel_a_job(void **state) {
    world *run = begin_with(state, "loss", "..NNNN", true);

    expect_after(run, 120, "");
    open_file(run, "loss", 6);
    expect_on(run, "N", "");
    expect_on(run, "..", "");
}

static void resuming_into_more_nans_cancels_a_job(void **state) {
    world *run = begin_with(state, "loss", "..NNNN", true);

    open_file(run, "loss", 6);
    expect_on(run, "NNN", "diverged ");
}

static void going_quiet_on_an_old_overflow_does_not_cancel_a_job(void **state) {
    world *run = begin_with(state, "grad_norm", "....N", true);

    expect_after(run, 601, "quiet ");
    expect_after(run, 120, "");
    assert_false(run->said.has_new_events);
}

static void an_old_log_that_is_copied_in_does_not_cancel_a_job(void **state) {
    world *run = *state;

    store_finish_loading(run->data);
    run->rules.only_new_points = true;
    run->rules.began = run->now + 5000;
    open_file(run, "loss", 0);
    log_points(run, "...");
    expect_after(run, 5000, "");

    run->now -= 5000;
    log_points(run, "NNN");
    expect_after(run, 5000, "");
    assert_false(run->said.has_new_events);
}

static void a_log_that_is_copied_over_itself_is_no_news(void **state) {
    world *run = begin_with(state, "loss", "..NNN", false);
    source *whole = run->files[0];

    /* The copy replaces the file, and has the same times. */
    run->file_count = 0;
    run->now -= 5;
    open_file(run, "loss", 0);
    store_remove(run->data, whole);
    expect_on(run, "..", "");
    expect_on(run, "NNN", "");
    expect_after(run, 120, "");
}

static void a_writer_with_a_fast_clock_is_not_quiet_and_can_cancel_a_job(void **state) {
    world *run = *state;

    store_finish_loading(run->data);
    run->rules.only_new_points = true;
    open_file(run, "loss", 0);
    run->now += 500;
    log_points(run, "...");
    expect_after(run, -500, "");
    assert_true(run->said.is_ahead);

    run->now += 500;
    log_points(run, "NNN");
    expect_after(run, -500, "diverged ");
}

static void a_stale_file_from_a_fast_clock_does_not_make_a_run_quiet(void **state) {
    world *run = *state;

    open_file(run, "lr", 0);
    run->now += 86400;
    log_points(run, ".");
    run->now -= 86400;
    begin_with(state, "loss", "...", false);
    assert_true(run->said.is_active);
    expect_on(run, "NNN", "diverged ");
}

#define WORLD_TEST(test) cmocka_unit_test_setup_teardown(test, make_world, free_world)

int alerts_tests(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(each_change_is_told_once),
        WORLD_TEST(a_blip_is_never_told),
        WORLD_TEST(a_log_that_is_copied_over_itself_is_no_news),
        WORLD_TEST(a_writer_with_a_fast_clock_is_not_quiet_and_can_cancel_a_job),
        WORLD_TEST(a_stale_file_from_a_fast_clock_does_not_make_a_run_quiet),
        WORLD_TEST(one_nan_and_then_silence_is_told_after_a_minute),
        WORLD_TEST(a_divergence_from_before_the_start_is_no_news_but_its_end_is),
        WORLD_TEST(a_divergence_that_is_just_beginning_at_the_start_is_told),
        WORLD_TEST(a_run_with_one_step_does_not_go_quiet),
        WORLD_TEST(old_nans_and_a_new_blip_do_not_cancel_a_job),
        WORLD_TEST(resuming_into_more_nans_cancels_a_job),
        WORLD_TEST(going_quiet_on_an_old_overflow_does_not_cancel_a_job),
        WORLD_TEST(an_old_log_that_is_copied_in_does_not_cancel_a_job),
    };
    return cmocka_run_group_tests_name("alerts", tests, NULL, NULL);
}
