/* When alerts fire. Time is a number here, so a minute's wait takes none. */
#include "alerts/decide.h"
#include "faults.h"
#include "store/batch.h"
#include "support.h"

enum { MAX_FILES = 8, MAX_RUNS = 2, START = 1000000, HOUR = 3600 };

/* A file that logs a single tag. */
typedef struct {
    source *file;
    segment *part;
    file_facts facts;
    int64_t step;
} writer;

/* One trial. */
typedef struct {
    store *data;
    writer writers[MAX_FILES], *current;
    size_t writer_count;
    const char *run_name; /* of the next file */

    instant now;
    double writer_ahead_s; /* of this machine's wall clock */
    health_options health;
    alert_rules rules;
    run_alerts said[MAX_RUNS];
    buffer heard, tag;
} world;

static void hear(void *context, const alert *raised) {
    world *run = context;

    buffer_printf(&run->heard, "%s ", alert_kind_name(raised));
    run->tag.size = 0;
    buffer_puts(&run->tag, raised->cause && raised->cause->tag ? raised->cause->tag->text : "");
}

static void pass(world *run, double seconds) {
    run->now.wall_s += seconds;
    run->now.monotonic_s += seconds;
}

static writer *open_file(world *run, const char *tag_name, int64_t first_step) {
    label *tag = label_new(tag_name);
    char *path = must_format("file-%zu", run->writer_count);
    source *file = source_new(run->data, path);

    store_attach(run->data, file, run->run_name, NULL);
    run->current = &run->writers[run->writer_count++];
    *run->current =
        (writer){file, segment_new(file, tag, KIND_SCALAR, NULL, 0), .step = first_step};
    label_release(tag);
    free(path);
    return run->current;
}

static void log_value(world *run, float value) {
    writer *out = run->current;
    batch pending = {0};

    pass(run, 1);
    double time = run->now.wall_s + run->writer_ahead_s;
    *batch_add(&pending, out->part, NULL) =
        scalar_point(out->step++, time, number_from_float(value));
    timeline_add(&out->facts.times, time);
    store_commit(run->data, out->file, &pending, &out->facts);
    batch_free(&pending);
}

/* Logs a point a second: "." is finite, and "N" is NaN. */
static void log_points(world *run, const char *pattern) {
    for (; *pattern; pattern++)
        log_value(run, *pattern == 'N' ? NAN : 1);
}

static void look(world *run) {
    verdict_cache *verdicts = verdict_cache_new(run->data, &run->health);
    run_alerts *const said[MAX_RUNS] = {&run->said[0], &run->said[1]};

    faults.wall_time = run->now.wall_s;
    report_list reports = verdict_cache_report_trial(verdicts, run->run_name);
    faults.wall_time = 0;

    alerts_update(&(watched_trial){reports.items, said, reports.count}, &run->rules, run->now);
    reports_free(&reports);
    verdict_cache_free(verdicts);
}

/* The alerts since the last such call. */
#define expect(run, expected)                                                                      \
    (assert_string_equal(buffer_text(&(run)->heard), expected), (run)->heard.size = 0)

#define expect_after(run, seconds, expected) (pass(run, seconds), look(run), expect(run, expected))

/* The points come all at once, or with a look after each. */
#define expect_on(run, pattern, expected) (log_points(run, pattern), expect_after(run, 0, expected))
#define expect_during(run, pattern, times, expected)                                               \
    (watch_points(run, pattern, times), expect(run, expected))

static void watch_points(world *run, const char *pattern, size_t times) {
    for (size_t i = 0; i < times * strlen(pattern); i++) {
        log_value(run, pattern[i % strlen(pattern)] == 'N' ? NAN : 1);
        look(run);
    }
}

/* A loss that falls from 3 to 0.5, with a little noise, or that stays at `level`. */
static void watch_loss(world *run, size_t count, float level) {
    for (size_t i = 0; i < count; i++) {
        float step = (float)run->current->step;
        log_value(run, (level > 0 ? level : 0.5F + 2.5F * expf(-step / 20)) + 0.01F * sinf(step));
        look(run);
    }
}

static int make_world(void **state) {
    world *run = *state = must_zalloc(1, sizeof *run);

    run->data = store_new();
    run->run_name = "r";
    run->now = (instant){START, 1};
    run->rules =
        (alert_rules){.began = run->now, .judging = &run->health, .deliver = hear, .context = run};
    return 0;
}

static int free_world(void **state) {
    world *run = *state;

    for (size_t i = 0; i < run->writer_count; i++)
        store_remove(run->data, run->writers[i].file);
    store_free(run->data);
    buffer_free(&run->heard);
    buffer_free(&run->tag);
    free(run);
    return 0;
}

static world *begin(void **state, bool only_new_points) {
    world *run = *state;

    store_finish_loading(run->data);
    run->rules.only_new_points = only_new_points;
    run->rules.began = run->now;
    if (run->writer_count)
        expect_after(run, 0, "");
    return run;
}

/* The run as it is when watching begins. */
static world *begin_with(void **state, const char *tag, const char *pattern, bool only_new_points) {
    open_file(*state, tag, 0);
    log_points(*state, pattern);
    return begin(state, only_new_points);
}

static void each_change_is_told_once(void **state) {
    world *run = begin_with(state, "loss", "..........", false);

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
    assert_true(run->said->due_s == run->now.monotonic_s + 60);
    expect_after(run, 59, "");
    expect_after(run, 1, "diverged ");
}

static void a_divergence_from_before_the_start_is_no_news_but_its_end_is(void **state) {
    world *run = begin_with(state, "loss", "..NNN", false);

    expect_after(run, 120, "");
    open_file(run, "loss", 1);
    expect_on(run, "..", "recovered ");
}

static void a_divergence_from_before_the_start_is_told_if_it_goes_on(void **state) {
    world *run = begin_with(state, "loss", "..NNN", false);

    expect_during(run, "N", 2, "");
    expect_during(run, "N", 1, "diverged ");
    expect_during(run, "N", 100, "");
}

static void a_divergence_that_is_just_beginning_at_the_start_is_told(void **state) {
    world *run = begin_with(state, "loss", "..N", false);

    expect_after(run, 120, "");
    expect_on(run, "NN", "diverged ");
}

static void a_loss_that_is_mostly_nan_is_told_once(void **state) {
    world *run = begin_with(state, "loss", "..........", false);

    expect_during(run, "NN.", 80, "diverged ");
}

static void one_bad_rank_of_eight_is_told_once(void **state) {
    world *run = begin(state, false);
    dice order = {7};

    for (size_t rank = 0; rank < MAX_FILES; rank++)
        open_file(run, "loss", 0);
    for (int step = 0; step < 60; step++) {
        size_t first = roll_below(&order, MAX_FILES);
        for (size_t i = 0; i < MAX_FILES; i++) {
            run->current = &run->writers[(first + 3 * i) % MAX_FILES];
            watch_points(run, run->current == &run->writers[5] && step >= 20 ? "N" : ".", 1);
        }
    }
    expect(run, "diverged ");
}

static void each_relapse_makes_a_recovery_take_longer(void **state) {
    world *run = begin_with(state, "loss", "..........", false);

    expect_during(run, "NNN.......", 10, "diverged recovered diverged ");
    expect_during(run, ".", 13, "recovered ");
    expect_during(run, "NNN", 1, "diverged ");
    expect_during(run, ".", 39, "");
    expect_during(run, ".", 1, "recovered ");
}

static void a_side_metric_beside_a_loss_is_never_told(void **state) {
    world *run = begin(state, true);
    writer *loss = open_file(run, "loss", 0), *side = open_file(run, "precision", 0);

    /* The loss has a blip at one step. */
    for (int step = 0; step < 120; step++) {
        run->current = side;
        watch_points(run, step % 4 ? "N" : ".", 1);
        run->current = loss;
        watch_points(run, step == 7 ? "N" : ".", 1);
    }
    expect(run, "");
}

static void a_loss_that_breaks_after_a_side_metric_is_told_too(void **state) {
    world *run = begin_with(state, "accuracy", "...", false);

    expect_on(run, "NNN", "diverged ");
    open_file(run, "loss", 5);
    expect_on(run, ".NNN", "diverged ");
    assert_string_equal(buffer_text(&run->tag), "loss");
    expect_during(run, "N", 100, "");
}

/* A gradient is NaN from step 10, and the loss from `loss_step`. */
static world *break_gradient_and_then_loss(void **state, int loss_step) {
    world *run = begin(state, false);
    writer *loss = open_file(run, "loss", 0), *gradient = open_file(run, "grad_norm", 0);

    for (int step = 0; step < 60; step++) {
        run->current = loss;
        watch_points(run, step >= loss_step ? "N" : ".", 1);
        run->current = gradient;
        watch_points(run, step >= 10 ? "N" : ".", 1);
    }
    return run;
}

static void a_loss_that_follows_its_gradient_is_the_same_trouble(void **state) {
    world *run = break_gradient_and_then_loss(state, 16);

    expect(run, "diverged ");
    assert_string_equal(buffer_text(&run->tag), "grad_norm");
}

static void a_loss_that_breaks_long_after_a_gradient_is_told_too(void **state) {
    world *run = break_gradient_and_then_loss(state, 50);

    expect(run, "diverged diverged ");
    assert_string_equal(buffer_text(&run->tag), "loss");
}

static void a_trial_of_two_runs_diverges_and_goes_quiet_once(void **state) {
    world *run = begin(state, false);

    run->run_name = "r/train";
    open_file(run, "epoch_loss", 0);
    expect_on(run, "...", "");
    run->run_name = "r/validation";
    open_file(run, "epoch_loss", 0);
    expect_on(run, "...", "");

    run->current = &run->writers[0];
    expect_on(run, "NNN", "diverged ");
    run->current = &run->writers[1];
    expect_on(run, "NNN", "");
    expect_after(run, 599, "");
    expect_after(run, 2, "quiet ");
    expect_after(run, 9999, "");
}

static void a_blowup_is_told_by_its_points_and_never_by_the_clock(void **state) {
    world *run = begin_with(state, "loss", "", true);

    watch_loss(run, 200, 0);
    watch_loss(run, 30, 50);
    expect_after(run, 300, "");
    expect_after(run, 100, "");
    watch_loss(run, 36, 50);
    expect(run, "diverged ");
    expect_during(run, "N", 100, "");
}

static void a_blowup_has_recovered_only_once_it_stays_away(void **state) {
    world *run = begin_with(state, "loss", "", false);

    watch_loss(run, 200, 0);
    watch_loss(run, 66, 50);
    watch_loss(run, 10, 0);
    watch_loss(run, 200, 50);
    expect(run, "diverged ");
    watch_loss(run, 900, 0);
    expect(run, "recovered ");
}

static void a_spike_is_told_only_if_asked_for_and_once(void **state) {
    world *run = begin_with(state, "loss", "", false);

    watch_loss(run, 200, 0);
    watch_loss(run, 5, 50);
    watch_loss(run, 100, 0);
    expect(run, "");

    run->rules.wanted = FINDING_BIT(NOTE_SPIKE);
    expect_after(run, 0, "spike ");
    watch_loss(run, 5, 50);
    watch_loss(run, 100, 0);
    expect(run, "");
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
    assert_false(run->said->events.has_new_events);
}

static void an_old_log_that_is_copied_in_is_no_news(void **state) {
    world *run = begin(state, false);

    run->writer_ahead_s = -5000;
    open_file(run, "loss", 0);
    expect_on(run, "...", "");
    expect_on(run, "NNN", "");
    expect_after(run, 5000, "");
    assert_false(run->said->events.has_new_events);
}

static void a_log_that_is_copied_over_itself_is_no_news(void **state) {
    world *run = begin_with(state, "loss", "..NNN", false);
    source *whole = run->current->file;

    /* The copy replaces the file, and has the same times. */
    run->writer_count = 0;
    run->writer_ahead_s = -5;
    open_file(run, "loss", 0);
    store_remove(run->data, whole);
    expect_on(run, "..", "");
    expect_on(run, "NNN", "");
    expect_after(run, 120, "");
}

static void a_writer_that_is_seconds_behind_can_cancel_a_job(void **state) {
    world *run = begin(state, true);

    run->writer_ahead_s = -30;
    open_file(run, "loss", 0);
    expect_on(run, "..NNNNNNNNNN", "diverged ");
}

static void a_writer_that_is_hours_behind_is_known_by_its_pace(void **state) {
    world *run = begin(state, true);

    run->writer_ahead_s = -5 * HOUR;
    open_file(run, "loss", 0);
    expect_during(run, "..NNNN", 1, "diverged ");
    expect_after(run, 599, "");
    expect_after(run, 2, "quiet ");
}

static void a_writer_with_a_fast_clock_can_cancel_a_job_and_go_quiet(void **state) {
    world *run = begin(state, true);

    run->writer_ahead_s = 500;
    open_file(run, "loss", 0);
    expect_on(run, "...", "");
    assert_true(run->said->is_active);
    expect_on(run, "NNN", "diverged ");
    expect_after(run, 601, "quiet ");
}

static void a_stale_file_from_a_fast_clock_does_not_make_a_run_quiet(void **state) {
    world *run = *state;

    open_file(run, "lr", 0);
    run->writer_ahead_s = 24 * HOUR;
    log_points(run, ".");
    run->writer_ahead_s = 0;
    begin_with(state, "loss", "...", false);
    assert_true(run->said->is_active);
    expect_on(run, "NNN", "diverged ");
}

static void jump(void **state, double jump_s, bool is_writer_elsewhere) {
    world *run = begin_with(state, "loss", "..........", true);

    run->now.wall_s += jump_s;
    run->writer_ahead_s = is_writer_elsewhere ? -jump_s : 0;
    expect_after(run, 5, "");
    expect_on(run, "..", "");
    expect_after(run, 190, "");
    expect_on(run, "NNN", "diverged ");
    expect_after(run, 599, "");
    expect_after(run, 4 * HOUR, "quiet ");
}

static void a_clock_that_jumps_ahead_changes_nothing(void **state) {
    jump(state, HOUR, false);
}

static void a_clock_that_jumps_back_changes_nothing(void **state) {
    jump(state, -HOUR, false);
}

static void a_clock_that_jumps_ahead_of_the_writers_changes_nothing(void **state) {
    jump(state, HOUR, true);
}

static void a_clock_that_jumps_behind_the_writers_changes_nothing(void **state) {
    jump(state, -HOUR, true);
}

static void end_job(world *run, outcome_kind kind, bool is_recorded) {
    batch nothing = {0};

    pass(run, 0.5);
    run->current->facts.outcome =
        (outcome){.kind = kind, .is_recorded = is_recorded, .time = run->now.wall_s};
    store_commit(run->data, run->current->file, &nothing, &run->current->facts);
}

static void a_traceback_must_stand_for_a_moment(void **state) {
    world *run = *state;

    open_file(run, "loss", 0);
    expect_on(run, "...", "");
    end_job(run, OUTCOME_FAILED, false);
    expect_after(run, 0, "");
    end_job(run, OUTCOME_NONE, false);
    expect_during(run, ".", 5, "");

    end_job(run, OUTCOME_FAILED, false);
    expect_after(run, 0, "");
    expect_after(run, 2, "crashed ");
    expect_after(run, HOUR, "");
}

static void each_attempt_that_crashes_is_told_once_for_its_trial(void **state) {
    world *run = *state;

    run->run_name = "r/train";
    writer *train = open_file(run, "loss", 0);
    run->run_name = "r/validation";
    writer *validation = open_file(run, "loss", 0);

    for (int attempt = 0; attempt < 2; attempt++) {
        run->current = train;
        expect_on(run, "....", "");
        run->current = validation;
        expect_on(run, "....", "");
        end_job(run, OUTCOME_KILLED, true);
        expect_after(run, 0, "crashed ");
        run->current = train;
        end_job(run, OUTCOME_KILLED, true);
        expect_after(run, HOUR, "");
    }
}

static void a_job_that_dies_on_its_first_nan_is_not_waited_for(void **state) {
    world *run = *state;

    open_file(run, "loss", 0);
    expect_on(run, "...", "");
    expect_on(run, "N", "");
    end_job(run, OUTCOME_FAILED, true);
    expect_after(run, 0, "diverged crashed ");
}

static void only_a_recorded_or_told_ending_replaces_quiet(void **state) {
    world *run = *state;

    open_file(run, "loss", 0);
    expect_on(run, "....", "");
    end_job(run, OUTCOME_FINISHED, false);
    expect_after(run, 0, "");
    expect_after(run, HOUR, "quiet ");

    expect_on(run, "....", "");
    end_job(run, OUTCOME_FINISHED, true);
    expect_after(run, HOUR, "");

    end_job(run, OUTCOME_NONE, false);
    run->rules.wanted = KINDS_FINISHED;
    expect_on(run, "....", "");
    end_job(run, OUTCOME_FINISHED, false);
    expect_after(run, 0, "");
    expect_after(run, 2, "finished ");
    expect_after(run, HOUR, "");
}

#define WORLD_TEST(test) cmocka_unit_test_setup_teardown(test, make_world, free_world)

int alerts_tests(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(each_change_is_told_once),
        WORLD_TEST(a_blip_is_never_told),
        WORLD_TEST(one_nan_and_then_silence_is_told_after_a_minute),
        WORLD_TEST(a_traceback_must_stand_for_a_moment),
        WORLD_TEST(each_attempt_that_crashes_is_told_once_for_its_trial),
        WORLD_TEST(a_job_that_dies_on_its_first_nan_is_not_waited_for),
        WORLD_TEST(only_a_recorded_or_told_ending_replaces_quiet),
        WORLD_TEST(a_divergence_from_before_the_start_is_no_news_but_its_end_is),
        WORLD_TEST(a_divergence_from_before_the_start_is_told_if_it_goes_on),
        WORLD_TEST(a_divergence_that_is_just_beginning_at_the_start_is_told),
        WORLD_TEST(a_loss_that_is_mostly_nan_is_told_once),
        WORLD_TEST(one_bad_rank_of_eight_is_told_once),
        WORLD_TEST(each_relapse_makes_a_recovery_take_longer),
        WORLD_TEST(a_side_metric_beside_a_loss_is_never_told),
        WORLD_TEST(a_loss_that_breaks_after_a_side_metric_is_told_too),
        WORLD_TEST(a_loss_that_follows_its_gradient_is_the_same_trouble),
        WORLD_TEST(a_loss_that_breaks_long_after_a_gradient_is_told_too),
        WORLD_TEST(a_trial_of_two_runs_diverges_and_goes_quiet_once),
        WORLD_TEST(a_blowup_is_told_by_its_points_and_never_by_the_clock),
        WORLD_TEST(a_blowup_has_recovered_only_once_it_stays_away),
        WORLD_TEST(a_spike_is_told_only_if_asked_for_and_once),
        WORLD_TEST(a_run_with_one_step_does_not_go_quiet),
        WORLD_TEST(old_nans_and_a_new_blip_do_not_cancel_a_job),
        WORLD_TEST(resuming_into_more_nans_cancels_a_job),
        WORLD_TEST(going_quiet_on_an_old_overflow_does_not_cancel_a_job),
        WORLD_TEST(an_old_log_that_is_copied_in_is_no_news),
        WORLD_TEST(a_log_that_is_copied_over_itself_is_no_news),
        WORLD_TEST(a_writer_that_is_seconds_behind_can_cancel_a_job),
        WORLD_TEST(a_writer_that_is_hours_behind_is_known_by_its_pace),
        WORLD_TEST(a_writer_with_a_fast_clock_can_cancel_a_job_and_go_quiet),
        WORLD_TEST(a_stale_file_from_a_fast_clock_does_not_make_a_run_quiet),
        WORLD_TEST(a_clock_that_jumps_ahead_changes_nothing),
        WORLD_TEST(a_clock_that_jumps_back_changes_nothing),
        WORLD_TEST(a_clock_that_jumps_ahead_of_the_writers_changes_nothing),
        WORLD_TEST(a_clock_that_jumps_behind_the_writers_changes_nothing),
    };
    return cmocka_run_group_tests_name("alerts", tests, NULL, NULL);
}
