/* Whatever the fast path accepts, protobuf-c must accept with the same meaning. */
#include <glob.h>
#include <unistd.h>

#include "support.h"
#include "tfevents/fast_path.h"
#include "tfevents/record.h"

static void expect_same_value(const event_value *fast, const event_value *general) {
    assert_true(span_equal(fast->tag, general->tag));
    assert_true(span_equal(fast->plugin, general->plugin));

    for (plugin_id plugin = PLUGIN_NONE; plugin <= PLUGIN_FOREIGN; plugin++) {
        sample a, b;
        sample_from_value(fast, plugin, &a);
        sample_from_value(general, plugin, &b);
        assert_int_equal(a.kind, b.kind);
        assert_int_equal(a.value.type, b.value.type);
        assert_int_equal(a.value.bits, b.value.bits);
        assert_int_equal(a.nonfinite, b.nonfinite);
        assert_ptr_equal(a.reason, b.reason);
    }
}

/* Returns whether the fast path took the bytes. An exact copy lets the sanitizer see overreads. */
static bool compare_decoders(event_decoder *decoder, span original) {
    uint8_t *copy = memcpy(must_alloc(original.size), original.data, original.size);
    span bytes = {copy, original.size};
    event fast, general;
    bool is_taken = fast_path_decode(bytes, decoder->fast_values, &fast);
    bool is_valid = event_decode_general(decoder, bytes, &general);

    if (is_taken) {
        assert_true(is_valid);
        assert_memory_equal(&fast.time, &general.time, sizeof fast.time);
        assert_int_equal(fast.step, general.step);
        assert_int_equal(fast.is_start, general.is_start);
        assert_int_equal(fast.value_count, general.value_count);
        for (size_t i = 0; i < fast.value_count; i++)
            expect_same_value(&fast.values[i], &general.values[i]);
    }
    free(copy);
    return is_taken;
}

static span random_bytes(dice *from, uint8_t *room, size_t size) {
    for (size_t i = 0; i < size; i++)
        room[i] = (uint8_t)roll_bits(from);
    return (span){room, size};
}

static void put_random_tensor(buffer *value, dice *from) {
    bool is_double = roll_below(from, 2);
    buffer body = {0};
    uint8_t room[8];

    put_varint(&body, 1, is_double ? 2 : 1);
    if (roll_below(from, 2))
        put_bytes(&body, 2, span_of(""));
    put_bytes(&body, roll_below(from, 2) ? 4 : 5 + is_double,
              random_bytes(from, room, is_double ? 8 : 4));
    put_message(value, 8, &body);
}

static void put_random_metadata(buffer *value, dice *from) {
    static const char *const plugins[] = {"scalars", "", "histograms", "pr_curves"};
    buffer plugin_data = {0}, body = {0};

    put_bytes(&plugin_data, 1, span_of(plugins[roll_below(from, COUNT_OF(plugins))]));
    put_message(&body, 1, &plugin_data);
    if (roll_below(from, 2))
        put_bytes(&body, 2 + (int)roll_below(from, 2), span_of("about"));
    if (roll_below(from, 2))
        put_varint(&body, 4, 1);
    put_message(value, 9, &body);
}

/* A scalar event in one of the forms that real writers use. */
static buffer random_event(dice *from) {
    buffer values = {0}, message = {0};
    uint8_t room[200];

    for (size_t count = 1 + roll_below(from, 3); count; count--) {
        buffer value = {0};
        put_bytes(&value, 1,
                  random_bytes(from, room, roll_below(from, roll_below(from, 8) ? 6 : 200)));
        if (roll_below(from, 2))
            put_fixed(&value, 2, random_bytes(from, room, 4).data, 4);
        else
            put_random_tensor(&value, from);
        if (roll_below(from, 2))
            put_random_metadata(&value, from);
        put_message(&values, 1, &value);
    }

    put_fixed(&message, 1, random_bytes(from, room, 8).data, 8);
    if (roll_below(from, 4))
        put_varint(&message, 2, roll_bits(from) >> roll_below(from, 64));
    put_message(&message, 5, &values);
    return message;
}

static void mutate(buffer *message, dice *from) {
    size_t at = roll_below(from, message->size);
    uint8_t *bytes = (uint8_t *)message->data;

    switch (roll_below(from, 4)) {
    case 0:
        bytes[at] ^= (uint8_t)(1U << roll_below(from, 8));
        break;
    case 1:
        bytes[at] = (uint8_t)roll_below(from, 0x50); /* where keys and lengths lie */
        break;
    case 2:
        message->size = at + 1;
        break;
    default: { /* a second message merges into the first */
        buffer more = random_event(from);
        buffer_append(message, more.data, more.size);
        buffer_free(&more);
    }
    }
}

static void agrees_on_generated_and_mutated_events(void **state) {
    event_decoder *decoder = must_zalloc(1, sizeof *decoder);
    size_t mutants_taken = 0, mutants_refused = 0;
    dice from = {4};

    (void)state;
    for (int round = 0; round < 30000; round++) {
        buffer message = random_event(&from);
        assert_true(compare_decoders(decoder, buffer_span(&message)));
        for (int i = 0; i < 3; i++) {
            mutate(&message, &from);
            ++*(compare_decoders(decoder, buffer_span(&message)) ? &mutants_taken
                                                                 : &mutants_refused);
        }
        buffer_free(&message);
    }

    assert_true(mutants_taken > 5000 && mutants_refused > 5000);
    event_decoder_free(decoder);
    free(decoder);
}

static size_t compare_file(event_decoder *decoder, const char *path) {
    struct stat status;
    record_reader records = {0};
    record found = {.end = 0};
    size_t taken = 0;
    int fd = record_open_file(path, &status);

    assert_true(fd >= 0);
    record_reader_open(&records, fd, (uint64_t)status.st_size, 4096);
    while (record_read(&records, found.end, &found) == RECORD_OK)
        taken += compare_decoders(decoder, found.payload);
    record_reader_free(&records);
    close(fd);
    return taken;
}

static void agrees_on_every_record_of_the_real_writers(void **state) {
    event_decoder *decoder = must_zalloc(1, sizeof *decoder);
    glob_t files;

    (void)state;
    assert_int_equal(glob("tests/fixtures/*/*tfevents*", 0, NULL, &files), 0);
    assert_int_equal(glob("tests/fixtures/*/*/*tfevents*", GLOB_APPEND, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        size_t taken = compare_file(decoder, files.gl_pathv[i]);
        if (strstr(files.gl_pathv[i], "torch-diverges/"))
            assert_int_equal(taken, 5 * 76); /* every scalar */
        if (strstr(files.gl_pathv[i], "keras-diverges/validation"))
            assert_int_equal(taken, 4 * 16);
    }

    globfree(&files);
    event_decoder_free(decoder);
    free(decoder);
}

static void an_event_that_would_unpack_to_a_hundred_times_its_size_is_refused(void **state) {
    event_decoder *decoder = must_zalloc(1, sizeof *decoder);
    buffer values = {0}, message = {0};
    event decoded;

    (void)state;
    for (int i = 0; i < 500000; i++)
        put_bytes(&values, 1, span_of(""));
    put_message(&message, 5, &values);
    assert_false(event_decode(decoder, buffer_span(&message), &decoded));

    buffer_free(&message);
    event_decoder_free(decoder);
    free(decoder);
}

int fast_path_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_on_generated_and_mutated_events),
        cmocka_unit_test(agrees_on_every_record_of_the_real_writers),
        cmocka_unit_test(an_event_that_would_unpack_to_a_hundred_times_its_size_is_refused),
    };
    return cmocka_run_group_tests_name("fast_path", tests, NULL, NULL);
}
