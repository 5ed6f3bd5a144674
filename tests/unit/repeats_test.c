/* Records taken by stencil must give just what decoding each of them gives. */
#include "formats/tfevents/ingest.h"
#include "formats/tfevents/record.h"
#include "formats/tfevents/repeats.h"
#include "support.h"

enum { FORMS = 6, MAX_VALUES = 3, RECORDS = 1500 };

/* How one of a made-up training loop's logging calls writes its record. */
typedef struct {
    size_t value_count;
    struct {
        const char *tag, *plugin;
        size_t encoding;
    } values[MAX_VALUES];
} form;

static form random_form(dice *from) {
    static const char *const tags[] = {
        "a",    "b",     "loss",     "",
        "\xff", "\\xff", "accuracy", "a rather longer tag, which spans several blocks"};
    static const char *const plugins[] = {"scalars", "pr_curves"};
    form made = {.value_count = roll_below(from, 3) ? 1 : 1 + roll_below(from, MAX_VALUES)};

    for (size_t i = 0; i < made.value_count; i++) {
        made.values[i].tag = tags[roll_below(from, COUNT_OF(tags))];
        made.values[i].plugin = roll_below(from, 3) ? NULL : plugins[roll_below(from, 8) == 0];
        made.values[i].encoding = roll_below(from, 3);
    }
    return made;
}

static void put_value(buffer *values, const form *how, size_t index, dice *from) {
    size_t encoding = how->values[index].encoding;
    uint64_t bits = roll_bits(from) | (roll_below(from, 20) ? 0 : 0x7ff000007f800000);
    buffer value = {0}, inner = {0}, metadata = {0};

    put_bytes(&value, 1, span_of(how->values[index].tag));
    if (!encoding) {
        put_fixed(&value, 2, &bits, 4);
    } else {
        put_varint(&inner, 1, encoding);
        put_bytes(&inner, 4, (span){(const uint8_t *)&bits, 4 * encoding});
        put_message(&value, 8, &inner);
    }
    if (how->values[index].plugin) {
        put_bytes(&inner, 1, span_of(how->values[index].plugin));
        put_message(&metadata, 1, &inner);
        put_message(&value, 9, &metadata);
    }
    put_message(values, 1, &value);
}

/* With no form, a START. */
static void put_record(buffer *out, const form *how, uint64_t step, double time, dice *from) {
    buffer message = {0}, body = {0};

    put_fixed(&message, 1, &time, sizeof time);
    if (step)
        put_varint(&message, 2, step);
    for (size_t i = 0; how && i < how->value_count; i++)
        put_value(&body, how, i, from);
    if (!how)
        put_varint(&body, 1, SESSION_START);
    put_message(&message, how ? 5 : 7, &body);
    record_append(out, buffer_span(&message));
    buffer_free(&message);
}

static buffer random_log(dice *from) {
    size_t usual_count = 1 + roll_below(from, FORMS - 1);
    uint64_t step = 0;
    double time = 1.7e9;
    buffer log = {0};
    form forms[FORMS];

    for (size_t i = 0; i < FORMS; i++)
        forms[i] = random_form(from);
    for (size_t i = 0; i < RECORDS; i++) {
        const form *how = &forms[roll_below(from, 50) ? i % usual_count : roll_below(from, FORMS)];
        step += i % usual_count == 0;
        time += roll_unit(from) - 0.1;
        if (!roll_below(from, 200))
            step = roll_bits(from) >> roll_below(from, 64);
        put_record(&log, roll_below(from, 400) ? how : NULL, step,
                   roll_below(from, 100) ? time : load_double(&(uint64_t){roll_bits(from)}), from);
    }
    return log;
}

static void describe(buffer *out, store *data, const sink *into) {
    series_view_list views = view_everything(data);
    notice_list notices = {0};
    scan *walk = scan_new();

    series_views_split(&views);
    for (size_t i = 0; i < 2 * views.count; i++) {
        const series_view *each = &views.items[i / 2];
        point_filter filter = filter_all();
        filter.superseded = i % 2;
        buffer_printf(out, "%s %d", each->tag->text, each->kind);
        for (scan_start(walk, each, &filter, NO_SMOOTHING); scan_next_points(walk);)
            buffer_append(out, walk->points, walk->count * sizeof(point));
    }

    sink_report(into, &notices);
    buffer_puts(out, notices.count ? notices.items[0].message : "");
    buffer_append(out, &into->facts.times, sizeof into->facts.times);
    buffer_append(out, &into->facts.last_time_offset, sizeof into->facts.last_time_offset);
    notices_free(&notices);
    series_views_free(&views);
    free(walk);
}

/* Returns all that the log left in a store. `known` may be NULL. */
static buffer load(span log, repeats *known) {
    store *data = store_new();
    sink into = sink_start((sink_origin){data, "file", "run", true});
    event_decoder decoder = {0};
    batch points = {0};
    buffer result = {0};

    if (known)
        repeats_forget(known, &into);
    for (size_t at = 0; at < log.size;) {
        span framed = {log.data + at, load_u64(log.data + at) + 16};
        event decoded;
        assert_true(event_decode(&decoder, (span){framed.data + 12, framed.size - 16}, &decoded));
        assert_true(ingest_event(&into, &points, &decoded, at, &decoder.memory));
        at += framed.size;
        if (!known)
            continue;

        repeats_learn(known, &into, framed, &decoded, &points);
        at += repeats_follow(known, &into, (span){log.data + at, log.size - at}, at, &points);
    }

    store_attach(data, into.target, "run", NULL);
    store_commit(data, into.target, &points, &into.facts);
    describe(&result, data, &into);
    store_remove(data, into.target);
    sink_free(&into);
    event_decoder_free(&decoder);
    batch_free(&points);
    store_free(data);
    return result;
}

static void stencils_agree_with_the_decoder_and_take_most_records(void **state) {
    const int rounds = 150;
    repeats known = {0};
    dice from = {20};

    (void)state;
    for (int round = 0; round < rounds; round++) {
        buffer log = random_log(&from);
        buffer_reserve(&log, RECORD_PADDING);
        buffer expected = load(buffer_span(&log), NULL);
        buffer got = load(buffer_span(&log), &known);

        assert_true(span_equal(buffer_span(&got), buffer_span(&expected)));
        buffer_free(&log);
        buffer_free(&expected);
        buffer_free(&got);
    }
    assert_true(known.record_count > (uint64_t)rounds * RECORDS / 2);
    repeats_free(&known);
}

int repeats_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stencils_agree_with_the_decoder_and_take_most_records),
    };
    return cmocka_run_group_tests_name("repeats", tests, NULL, NULL);
}
