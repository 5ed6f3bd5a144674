/* Superseding, held against its rules applied to every pair. */
#include "query/backscan.h"
#include "store/batch.h"
#include "store/model.h"
#include "support.h"

enum { FILES = 6, MAX_POINTS = 8 };

/* Small whole numbers, so that steps and times often tie. */
typedef struct {
    point points[MAX_POINTS];
    size_t count;
    bool has_start;
    moment start;
    source *added;
} model_file;

static model_file random_file(dice *from) {
    model_file file = {.count = 1 + roll_below(from, MAX_POINTS),
                       .has_start = !roll_below(from, 4)};
    int64_t step = (int64_t)roll_below(from, 20);
    double time = 1 + (double)roll_below(from, 25);

    file.start = (moment){(int64_t)roll_below(from, 20), time - (double)roll_below(from, 2)};
    for (size_t i = 0; i < file.count; i++) {
        file.points[i] = scalar_point(step, time, number_from_int((int64_t)roll_bits(from)));
        step += (int64_t)roll_below(from, 4) - 1;
        time += (double)roll_below(from, 2);
    }
    return file;
}

static void add_file(store *data, model_file *file, size_t index, dice *from) {
    char *path = must_format("file-%zu", index);
    file_facts facts = {.starts = {&file->start, file->has_start, 1}};
    batch nothing = {0};

    file->added = add_scalar_file(data, path, file->points, file->count, from);
    store_commit(data, file->added, &nothing, &facts);
    free(path);
}

typedef struct {
    int64_t low, high;
} step_range;

static step_range steps_of(const model_file *file) {
    step_range steps = {INT64_MAX, INT64_MIN};

    for (const point *at = file->points; at < file->points + file->count; at++) {
        steps.low = at->step < steps.low ? at->step : steps.low;
        steps.high = at->step > steps.high ? at->step : steps.high;
    }
    return steps;
}

static bool has_one_step(const model_file *file) {
    return steps_of(file).low == steps_of(file).high;
}

/* Times are by the run's clock. The offsets are the store's own, held to expect_fair_clock. */

static double begin_of(const model_file *file) {
    return file->points[0].time + file->added->clock_offset;
}

static double end_of(const model_file *file) {
    return file->points[file->count - 1].time + file->added->clock_offset;
}

/* A file is only ever moved forward, and to just after one whose steps it continues. */
static void expect_fair_clock(const model_file *files, size_t count, const model_file *own) {
    bool has_reason = own->added->clock_offset == 0;

    for (const model_file *other = files; other < files + count; other++) {
        double pause_s = begin_of(own) - end_of(other);
        has_reason |= steps_of(other).high < steps_of(own).low && pause_s > 0 && pause_s < 0.01;
    }
    assert_true(has_reason && own->added->clock_offset >= 0);
}

typedef bool hiding(const model_file *later, const model_file *file, const point *at);

static bool cuts(const model_file *later, const model_file *file, const point *at) {
    double start_time = later->start.time + later->added->clock_offset;

    if (later->has_start && start_time > end_of(file) && at->step >= later->start.step)
        return true;
    return !has_one_step(later) && begin_of(later) > end_of(file) &&
           at->step >= later->points[0].step;
}

static bool replaces(const model_file *later, const model_file *file, const point *at) {
    return has_one_step(later) && begin_of(later) > end_of(file) &&
           at->step == later->points[0].step;
}

static bool is_hidden(hiding *hides, const model_file *files, size_t count, size_t own,
                      const point *at) {
    for (size_t i = 0; i < count; i++) {
        if (hides(&files[i], &files[own], at))
            return true;
    }
    return false;
}

/* Values are random, so a point is known by its value. */
static bool is_listed(scan *walk, const series_view *view, bool superseded, const point *at) {
    point_filter filter = filter_all();

    filter.superseded = superseded;
    for (scan_start(walk, view, &filter, NO_SMOOTHING); scan_next_points(walk);) {
        for (size_t i = 0; i < walk->count; i++) {
            if (walk->points[i].bits == at->bits)
                return true;
        }
    }
    return false;
}

static void expect_newest_first(const series_view *view, size_t count) {
    point_filter all = filter_all();
    located_point found;
    double time = INFINITY;
    backscan walk;

    for (backscan_start(&walk, view, &all); backscan_next(&walk, &found); count--) {
        const standing *stands = &view->segments[found.segment_index].stands;
        double own_time = stands->is_aside ? -INFINITY : found.at.time + stands->clock_offset;

        assert_true(own_time <= time);
        time = own_time;
    }
    assert_int_equal(count, 0);
    backscan_free(&walk);
}

static void expect_model(store *data, scan *walk, const model_file *files, size_t count) {
    series_view_list views = view_everything(data);
    selection all = selection_all();
    run_view_list runs = view_runs(data, &all, 0);
    size_t counting = 0, cut = 0;

    for (size_t own = 0; own < count; own++) {
        expect_fair_clock(files, count, &files[own]);
        for (const point *at = files[own].points; at < files[own].points + files[own].count; at++) {
            bool is_cut = is_hidden(cuts, files, count, own, at);
            bool expected = is_cut || is_hidden(replaces, files, count, own, at);
            assert_int_equal(is_listed(walk, views.items, true, at), expected);
            assert_int_equal(is_listed(walk, views.items, false, at), !expected);
            counting += !expected;
            cut += is_cut;
        }
    }
    assert_int_equal(runs.items[0].restarts.count > 0, cut > 0);
    expect_newest_first(views.items, counting);
    run_views_free(&runs);
    series_views_free(&views);
}

static void follows_the_rules_as_files_come_and_go(void **state) {
    scan *walk = scan_new();
    dice from = {15};

    (void)state;
    for (int round = 0; round < 400; round++) {
        model_file files[FILES];
        store *data = store_new();

        for (size_t i = 0; i < FILES; i++) {
            files[i] = random_file(&from);
            add_file(data, &files[i], i, &from);
            expect_model(data, walk, files, i + 1);
        }
        for (size_t i = FILES; i-- > 0;) {
            store_remove(data, files[i].added);
            if (i)
                expect_model(data, walk, files, i);
        }
        store_free(data);
    }
    free(walk);
}

int settle_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_rules_as_files_come_and_go),
    };
    return cmocka_run_group_tests_name("settle", tests, NULL, NULL);
}
