/* What is kept from one point to the next, held against a twin store that keeps nothing. */
#include "api/api.h"
#include "query/backscan.h"
#include "store/batch.h"
#include "store/model.h"
#include "support.h"

enum { MAX_FILES = 80, MAX_TAGS = 90, TWINS = 2 };

typedef struct {
    source *file[TWINS];
    segment *parts[TWINS][MAX_TAGS]; /* of its current epoch */
    file_facts facts;
    int64_t steps[MAX_TAGS];
    double clock_error;
} writer;

/* The first of each pair keeps what it can, and the second is settled afresh for every answer. */
typedef struct {
    api from[TWINS];
    health_options judging;
    writer writers[MAX_FILES];
    size_t writer_count;
    label *tags[MAX_TAGS];
    double time;
    dice luck;
} twins;

static twins *twins_new(uint64_t seed) {
    static const char *const names[] = {"loss",     "val/loss",    "lr",     "grad_norm",
                                        "accuracy", "train/epoch", "kl_loss"};
    static const char *const numbered[] = {"grad_norm/layer", "misc/", "dead_units/layer", "acc/",
                                           "lr/group"};
    twins *both = must_zalloc(1, sizeof *both);

    both->luck.state = seed;
    both->time = 1.7e9;
    both->judging.total_steps = 1000000;
    for (size_t i = 0; i < MAX_TAGS; i++) {
        char *name = i < COUNT_OF(names)
                         ? must_strdup(names[i])
                         : must_format("%s%zu", numbered[i % COUNT_OF(numbered)], i);
        both->tags[i] = label_new(name);
        free(name);
    }
    for (api *each = both->from; each < both->from + TWINS; each++) {
        *each = (api){.data = store_new(), .judging = &both->judging};
        each->verdicts = verdict_cache_new(each->data, &both->judging);
        store_finish_loading(each->data);
    }
    return both;
}

static void twins_free(twins *both) {
    for (writer *each = both->writers; each < both->writers + both->writer_count; each++) {
        for (size_t t = 0; t < TWINS; t++)
            store_remove(both->from[t].data, each->file[t]);
        facts_free(&each->facts);
    }
    for (size_t t = 0; t < TWINS; t++) {
        verdict_cache_free(both->from[t].verdicts);
        store_free(both->from[t].data);
    }
    for (size_t i = 0; i < MAX_TAGS; i++)
        label_release(both->tags[i]);
    free(both);
}

static bool one_in(twins *both, size_t chances) {
    return !roll_below(&both->luck, chances);
}

static void go_to_step(writer *each, int64_t step) {
    for (size_t i = 0; i < MAX_TAGS; i++)
        each->steps[i] = step;
}

static writer *add_writer(twins *both, const char *run_name, int64_t step) {
    writer *added = &both->writers[both->writer_count++];
    char *path = must_format("file-%zu", both->writer_count);

    go_to_step(added, step);
    for (size_t t = 0; t < TWINS; t++) {
        added->file[t] = source_new(both->from[t].data, path);
        store_attach(both->from[t].data, added->file[t], run_name, NULL);
    }
    free(path);
    return added;
}

static void start_again(twins *both, writer *each, int64_t step) {
    *list_add(&each->facts.starts) = (moment){step, ++both->time + each->clock_error};
    memset(each->parts, 0, sizeof each->parts);
    go_to_step(each, step);
}

/* Commits so many points of a tag, whose values are near `level`. */
static void write_points(twins *both, writer *each, size_t tag, size_t count, double level) {
    batch pending[TWINS] = {0};

    for (size_t i = 0; i < count; i++) {
        double value = level * (1 + roll_unit(&both->luck) / 8);
        point at = scalar_point(each->steps[tag]++, ++both->time + each->clock_error,
                                number_from_double(value));
        timeline_add(&each->facts.times, at.time);
        for (size_t t = 0; t < TWINS; t++) {
            segment **part = &each->parts[t][tag];
            *part = *part ? *part
                          : segment_new(each->file[t], both->tags[tag], KIND_SCALAR, NULL,
                                        (uint32_t)each->facts.starts.count);
            *batch_add(&pending[t], *part, NULL) = at;
        }
    }
    for (size_t t = 0; t < TWINS; t++) {
        store_commit(both->from[t].data, each->file[t], &pending[t], &each->facts);
        batch_free(&pending[t]);
    }
}

static reply ask(const api *from, const char *path, const char *query) {
    request asked = {.path = path};

    request_add_query(&asked, query);
    reply answer = api_answer(from, &asked);
    assert_true(reply_pull(&answer, SIZE_MAX));
    request_free(&asked);
    return answer;
}

static void expect_same(twins *both, const char *path, const char *query) {
    store *forgetful = both->from[1].data;

    for (size_t i = 0; i < forgetful->runs.count; i++) {
        forgetful->runs.items[i]->is_settled = false;
        forgetful->runs.items[i]->revision = ++forgetful->status.revision;
    }

    reply kept = ask(&both->from[0], path, query), fresh = ask(&both->from[1], path, query);
    assert_string_equal(buffer_text(&kept.body), buffer_text(&fresh.body));
    reply_free(&kept);
    reply_free(&fresh);
}

static void make_mischief(twins *both, writer *each, size_t tag) {
    int64_t step = each->steps[0] - 6 + (int64_t)roll_below(&both->luck, 9);

    if (one_in(both, 12) && both->writer_count < MAX_FILES) {
        writer *added = add_writer(both, "r", step);
        added->clock_error = one_in(both, 3) ? -30 * roll_unit(&both->luck) : 0;
        added->facts.is_in_order = one_in(both, 8);
    } else if (one_in(both, 30)) {
        start_again(both, each, step);
    } else if (one_in(both, 30)) {
        each->steps[tag] = step;
    } else if (one_in(both, 30)) {
        each->clock_error = one_in(both, 4) ? NAN : 60 * roll_unit(&both->luck) - 30;
    }
}

static void a_run_that_grows_stands_as_if_it_were_settled_afresh(void **state) {
    size_t looks = 0, settled_looks = 0;

    (void)state;
    for (uint64_t seed = 0; seed < 80; seed++) {
        twins *both = twins_new(seed);

        add_writer(both, "r", 0);
        for (int round = 0; round < 50; round++) {
            size_t back = one_in(both, 6) ? roll_below(&both->luck, both->writer_count) : 0;
            writer *each = &both->writers[both->writer_count - 1 - back];
            size_t tag = roll_below(&both->luck, 2);

            write_points(both, each, tag, 1 + roll_below(&both->luck, 3), 1);
            looks++;
            settled_looks += both->from[0].data->runs.items[0]->is_settled;
            expect_same(both, "/api/runs", "");
            expect_same(both, "/api/series", "split=true");
            expect_same(both, "/api/tags", "");
            make_mischief(both, each, tag);
        }
        twins_free(both);
    }
    assert_true(settled_looks > looks / 3);
}

static void a_resumed_run_stays_settled_while_its_tags_take_turns(void **state) {
    twins *both = twins_new(1);
    writer *each = NULL;

    (void)state;
    for (int64_t step = 0; step < 1000; step += 500) {
        each = add_writer(both, "r", step);
        write_points(both, each, 0, 520, 1);
        write_points(both, each, 3, 520, 1);
    }
    for (size_t round = 0; round < 6; round++) {
        expect_same(both, "/api/runs", "");
        write_points(both, each, round % 2 ? 3 : 0, 1, 1);
        assert_true(both->from[0].data->runs.items[0]->is_settled);
    }
    twins_free(both);
}

static void a_shortlist_gives_the_verdict_of_all_series(void **state) {
    static const double odd_factors[] = {NAN, 0, 0, 0.2, 5, 1e4};

    (void)state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        twins *both = twins_new(seed);
        writer *training = add_writer(both, "r", 0),
               *held_out = add_writer(both, "r/validation", 0);
        size_t first = seed % 3 ? 0 : 7;     /* or else it has no loss */
        double rise = seed % 2 ? 1.09 : 1.0; /* so that gradients all but vanish */

        for (size_t tag = first; tag < MAX_TAGS; tag++)
            write_points(both, training, tag, 12, pow(rise, (double)tag) / 1e4);
        for (int round = 0; round < 30; round++) {
            size_t tag = first + roll_below(&both->luck, one_in(both, 2) ? 9 : MAX_TAGS - first);
            double factor = one_in(both, 3) ? odd_factors[roll_below(&both->luck, 6)] : 1;

            training->steps[tag] += one_in(both, 8) ? 40 : 0;
            both->time += (double)roll_below(&both->luck, 5);
            write_points(both, one_in(both, 15) ? held_out : training, tag,
                         1 + roll_below(&both->luck, one_in(both, 4) ? 30 : 5),
                         factor * pow(rise, (double)tag) / 1e4);
            expect_same(both, "/api/health", "");
            expect_same(both, "/api/runs", "");
        }
        twins_free(both);
    }
}

static void a_bystander_counts_the_steps_once_a_longer_series_falls_behind(void **state) {
    twins *both = twins_new(1);
    writer *each = add_writer(both, "r", 0);

    (void)state;
    for (size_t tag = 2; tag < MAX_TAGS; tag++)
        write_points(both, each, tag, 2, 1);
    write_points(both, each, 0, 50, 1);
    each->steps[11] = 40;
    write_points(both, each, 11, 20, 1);
    expect_same(both, "/api/runs", "");

    each->steps[16] = 65;
    write_points(both, each, 16, 1, 1);
    expect_same(both, "/api/runs", "");
    twins_free(both);
}

static void smoothing_goes_on_as_if_it_began_at_the_first_point(void **state) {
    twins *both = twins_new(3);
    writer *each = add_writer(both, "r", 0);

    (void)state;
    write_points(both, each, 0, (size_t)33 * CHUNK_POINTS, 1);
    for (int round = 0; round < 30; round++) {
        if (round % 10 == 9)
            each = add_writer(both, "r", each->steps[0] - 1500);
        write_points(both, one_in(both, 8) ? both->writers : each, 0,
                     1 + roll_below(&both->luck, 900), one_in(both, 8) ? (double)NAN : round);
        expect_same(both, "/api/scalars",
                    round == 5 ? "buckets=9&smooth=0.5" : "buckets=9&smooth=0.999");
        expect_same(both, "/api/scalars", "from=33000&to=33003&neighbours=true&smooth=0.999");
    }
    twins_free(both);
}

/* Every point of a view that passes, forwards and then backwards. */
static buffer list_points(const series_view *view, bool superseded) {
    point_filter filter = filter_all();
    scan *walk = scan_new();
    buffer points = {0};
    backscan backwards;

    filter.superseded = superseded;
    for (scan_start(walk, view, &filter, NO_SMOOTHING); scan_next_points(walk);)
        buffer_append(&points, walk->points, walk->count * sizeof(point));
    backscan_start(&backwards, view, &filter);
    for (located_point each; backscan_next(&backwards, &each);)
        buffer_append(&points, &each.at, sizeof(point));
    backscan_free(&backwards);
    free(walk);
    return points;
}

/* Returns how many segments fewer the joined view has. */
static size_t expect_joined_like_plain(store *data) {
    selection which = selection_all();
    series_view_list plain = view_series(data, &which);

    which.may_join = true;
    series_view_list joined = view_series(data, &which);
    for (int superseded = 0; superseded < 2; superseded++) {
        buffer own = list_points(joined.items, superseded),
               all = list_points(plain.items, superseded);
        assert_true(span_equal(buffer_span(&own), buffer_span(&all)));
        buffer_free(&own);
        buffer_free(&all);
    }

    size_t fewer = plain.items[0].segment_count - joined.items[0].segment_count;
    series_views_free(&plain);
    series_views_free(&joined);
    return fewer;
}

static void joins_hold_the_points_of_their_segments_in_order(void **state) {
    size_t spared = 0;

    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        twins *both = twins_new(seed);
        writer *each = add_writer(both, "r", 0);

        for (int attempt = 0; attempt < 100; attempt++) {
            int64_t step = each->steps[0] - (int64_t)roll_below(&both->luck, 2 * seed * seed);
            if (seed % 2 && both->writer_count < MAX_FILES)
                each = add_writer(both, "r", step);
            else
                start_again(both, each, step);
            each->clock_error = one_in(both, 60) ? -50 : 0;
            write_points(both, each, 0, 1 + roll_below(&both->luck, one_in(both, 30) ? 300 : 90),
                         one_in(both, 60) ? (double)NAN : 1);
        }
        for (int round = 0; round < 3; round++) {
            spared += expect_joined_like_plain(both->from[0].data);
            expect_same(both, "/api/scalars", "buckets=9&smooth=0.9");
            expect_same(both, "/api/health", "");
            write_points(both, each, 0, 2, 1);
        }
        twins_free(both);
    }
    assert_true(spared > 600);
}

int growth_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_that_grows_stands_as_if_it_were_settled_afresh),
        cmocka_unit_test(a_resumed_run_stays_settled_while_its_tags_take_turns),
        cmocka_unit_test(a_shortlist_gives_the_verdict_of_all_series),
        cmocka_unit_test(a_bystander_counts_the_steps_once_a_longer_series_falls_behind),
        cmocka_unit_test(joins_hold_the_points_of_their_segments_in_order),
        cmocka_unit_test(smoothing_goes_on_as_if_it_began_at_the_first_point),
    };
    return cmocka_run_group_tests_name("growth", tests, NULL, NULL);
}
