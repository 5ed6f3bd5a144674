/* The store, held against plain arrays. */
#include "query/backscan.h"
#include "store/batch.h"
#include "support.h"

typedef struct {
    store *data;
    source *file;
    point *points;
    size_t count;
    series_view_list views;
    scan *walk;
} filled;

static filled fill(point *points, size_t count, dice *from) {
    filled made = {.data = store_new(), .points = points, .count = count, .walk = scan_new()};

    made.file = add_scalar_file(made.data, "f", points, count, from);
    made.views = view_everything(made.data);
    return made;
}

static filled fill_at_random(dice *from) {
    size_t count =
        roll_below(from, 3) ? 1 + roll_below(from, 4000) : CHUNK_POINTS + roll_below(from, 3) - 1;
    return fill(random_points(from, count), count, from);
}

static void filled_free(filled *made) {
    store_remove(made->data, made->file);
    series_views_free(&made->views);
    store_free(made->data);
    free(made->points);
    free(made->walk);
}

static void expect_scan(filled *made, const point_filter *filter, const point *expected,
                        size_t count) {
    size_t seen = 0;

    scan_start(made->walk, made->views.items, filter, NO_SMOOTHING);
    while (scan_next_points(made->walk)) {
        assert_true(seen + made->walk->count <= count);
        assert_memory_equal(made->walk->points, expected + seen, made->walk->count * sizeof(point));
        seen += made->walk->count;
    }
    assert_int_equal(seen, count);
}

static void points_come_back_bit_for_bit_forwards_and_backwards(void **state) {
    point_filter all = filter_all();
    dice from = {8};

    (void)state;
    for (int round = 0; round < 60; round++) {
        filled made = fill_at_random(&from);
        expect_scan(&made, &all, made.points, made.count);
        assert_int_equal(store_read_status(made.data).points, made.count);

        backscan backwards;
        located_point found;
        backscan_start(&backwards, made.views.items, &all);
        for (size_t i = made.count; i-- > 0;) {
            assert_true(backscan_next(&backwards, &found));
            assert_memory_equal(&found.at, &made.points[i], sizeof(point));
        }
        assert_false(backscan_next(&backwards, &found));
        backscan_free(&backwards);
        filled_free(&made);
    }
}

static void thousands_of_tags_keep_every_point_at_any_allowance(void **state) {
    enum { TAGS = 1500, COUNT = 300 };
    point *points = must_alloc((size_t)TAGS * COUNT * sizeof *points);
    scan *walk = scan_new();
    dice from = {21};

    (void)state;
    for (size_t i = 0; i < (size_t)TAGS * COUNT; i++) {
        int64_t step = (int64_t)(i % COUNT) << (roll_below(&from, 500) ? 1 : 33);
        double time = 1.7e9 + (double)(i % COUNT) * (roll_below(&from, 500) ? 0.5 : 1e3);
        float value = roll_below(&from, 500) ? (float)roll_unit(&from) : NAN;
        points[i] = scalar_point(
            step, time, i / COUNT % 9 ? number_from_float(value) : number_from_double(value));
    }

    for (size_t megabytes = 2; megabytes <= 3; megabytes++) {
        store *data = store_new();
        source *file = source_new(data, "file");
        batch added = {.allowance = megabytes << 20};
        segment *parts[TAGS];
        label *tag = label_new("t");

        for (size_t t = 0; t < TAGS; t++)
            parts[t] = segment_new(file, tag, KIND_SCALAR, NULL, 0);
        for (size_t i = 0; i < COUNT; i++) {
            for (size_t t = 0; t < TAGS; t++)
                *batch_add(&added, parts[t], NULL) = points[t * COUNT + i];
            if (i == 140 || i == 163 || i == COUNT - 1)
                store_commit(data, file, &added, &(file_facts){0});
        }
        for (size_t t = 0; t < TAGS; t++) {
            segment_outline part = source_outline(file, t);
            assert_true(part.chunk_count == 1 && chunk_count(part.chunks[0]) == COUNT);
            chunk_decode(part.chunks[0], walk->points, NULL);
            assert_memory_equal(walk->points, points + t * COUNT, COUNT * sizeof *points);
        }
        label_release(tag);
        batch_free(&added);
        store_remove(data, file);
        store_free(data);
    }
    free(walk);
    free(points);
}

static void payloads_come_back_bit_for_bit(void **state) {
    enum { COUNT = 700 };
    payload *places = must_alloc(COUNT * sizeof *places);
    dice from = {9};
    point *points = random_points(&from, COUNT);
    scan *walk = scan_new();
    buffer scratch = {0};
    budget *memory = budget_new(UINT64_MAX, (spill_options){0});
    chunk *grown = NULL;

    (void)state;
    for (size_t i = 0; i < COUNT; i++)
        places[i] = (payload){roll_bits(&from),
                              i % 3,
                              0,
                              7,
                              {.count = 48, .nan = NAN, .min = -roll_unit(&from), .max = 1},
                              {i * 9, 700, i * i}};
    for (size_t done = 0, piece; done < COUNT; done += piece) {
        piece = 1 + roll_below(&from, COUNT - done < 150 ? COUNT - done : 150);
        chunk *longer = chunk_extend(grown, points + done, places + done, piece, memory, &scratch);
        chunk_release(grown);
        grown = longer;
    }

    chunk_decode(grown, walk->points, walk->payload_room);
    assert_memory_equal(walk->points, points, COUNT * sizeof *points);
    assert_memory_equal(walk->payload_room, places, COUNT * sizeof *places);
    chunk_release(grown);
    budget_free(memory);
    buffer_free(&scratch);
    free(places);
    free(points);
    free(walk);
}

static void a_range_and_the_newest_of_it_are_those_of_the_array(void **state) {
    dice from = {10};

    (void)state;
    for (int round = 0; round < 100; round++) {
        filled made = fill_at_random(&from);
        point_filter filter = filter_all();
        filter.min_step = made.points[roll_below(&from, made.count / 2)].step;
        filter.max_step = made.points[roll_below(&from, made.count)].step;

        size_t kept = 0;
        for (size_t i = 0; i < made.count; i++) {
            if (made.points[i].step >= filter.min_step && made.points[i].step <= filter.max_step)
                made.points[kept++] = made.points[i];
        }
        expect_scan(&made, &filter, made.points, kept);

        size_t newest = roll_below(&from, kept + 1);
        backscan_keep_newest(made.views.items, &filter, newest);
        expect_scan(&made, &filter, made.points + kept - newest, newest);
        filled_free(&made);
    }
}

static void the_first_nonfinite_point_is_found_with_the_one_before(void **state) {
    const size_t places[] = {0, 5, CHUNK_POINTS - 1, CHUNK_POINTS, 2 * (size_t)CHUNK_POINTS + 1};
    dice from = {11};

    (void)state;
    for (size_t round = 0; round < COUNT_OF(places); round++) {
        size_t count = 3 * (size_t)CHUNK_POINTS, bad = places[round];
        point *points = must_alloc(count * sizeof *points), before;
        for (size_t i = 0; i < count; i++)
            points[i] = scalar_point((int64_t)i, 1, number_from_float(i >= bad ? NAN : (float)i));

        filled made = fill(points, count, &from);
        located_point found;
        bool has_before;
        assert_true(
            scan_first_nonfinite(made.walk, made.views.items, &found, &before, &has_before));
        assert_int_equal(found.at.step, bad);
        assert_int_equal(has_before, bad > 0);
        if (has_before)
            assert_int_equal(before.step, bad - 1);
        filled_free(&made);
    }
}

static void a_view_outlives_its_run(void **state) {
    point_filter all = filter_all();
    dice from = {12};
    filled made = fill_at_random(&from);

    (void)state;
    store_remove(made.data, made.file);
    made.file = NULL;
    store_status status = store_read_status(made.data);
    assert_true(status.runs == 0 && status.series == 0 && status.points == 0);

    expect_scan(&made, &all, made.points, made.count);
    assert_string_equal(made.views.items[0].run->text, "r");
    filled_free(&made);
}

static void a_noisy_loss_takes_under_six_bytes_a_point(void **state) {
    size_t count = 20 * (size_t)CHUNK_POINTS, bytes = 0;
    point *points = must_alloc(count * sizeof *points);
    double time = 1.7e9;
    dice from = {13};

    (void)state;
    for (size_t i = 0; i < count; i++) {
        time += 0.1 + roll_unit(&from) / 50;
        points[i] =
            scalar_point((int64_t)i, time, number_from_float(1 + (float)roll_unit(&from) / 5));
    }

    filled made = fill(points, count, &from);
    const segment_view *part = made.views.items[0].segments;
    for (size_t i = 0; i < part->chunk_count; i++)
        bytes += sizeof(chunk) + chunk_describe(part->chunks[i]).size;
    assert_true(bytes < 6 * count);
    filled_free(&made);
}

int store_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_come_back_bit_for_bit_forwards_and_backwards),
        cmocka_unit_test(thousands_of_tags_keep_every_point_at_any_allowance),
        cmocka_unit_test(payloads_come_back_bit_for_bit),
        cmocka_unit_test(a_range_and_the_newest_of_it_are_those_of_the_array),
        cmocka_unit_test(the_first_nonfinite_point_is_found_with_the_one_before),
        cmocka_unit_test(a_view_outlives_its_run),
        cmocka_unit_test(a_noisy_loss_takes_under_six_bytes_a_point),
    };
    return cmocka_run_group_tests_name("store", tests, NULL, NULL);
}
