/* Whatever the fast path accepts, protobuf-c must accept with the same meaning. */
#include <glob.h>
#include <unistd.h>

#include "formats/tfevents/fast_path.h"
#include "formats/tfevents/record.h"
#include "formats/tfevents/value.h"
#include "os/files.h"
#include "support.h"

static void expect_same_contents(const Tf__Value *fast, const Tf__Value *general) {
    Tf__Value expected = *general;
    uint8_t *packed[2];

    expected.tag = expected.node_name = (ProtobufCBinaryData){0};
    expected.metadata = NULL;
    const ProtobufCMessage *both[] = {&fast->base, &expected.base};
    size_t size = protobuf_c_message_get_packed_size(both[0]);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(protobuf_c_message_get_packed_size(both[i]), size);
        packed[i] = must_alloc(size);
        protobuf_c_message_pack(both[i], packed[i]);
    }
    assert_memory_equal(packed[0], packed[1], size);
    free(packed[0]);
    free(packed[1]);
}

static void expect_same_value(const event_value *fast, const event_value *general) {
    assert_true(span_equal(fast->tag, general->tag));
    assert_true(span_equal(fast->plugin, general->plugin));
    if (fast->message)
        expect_same_contents(fast->message, general->message);

    for (sample_kind declared = 0; declared <= KIND_UNKNOWN; declared++) {
        sample a = value_sample(fast, declared), b = value_sample(general, declared);
        assert_int_equal(a.kind, b.kind);
        assert_int_equal(a.value.type, b.value.type);
        assert_int_equal(a.value.bits, b.value.bits);
        assert_int_equal(a.nonfinite, b.nonfinite);
        assert_ptr_equal(a.detail, b.detail);
    }
}

/* Returns whether the fast path took the bytes. An exact copy lets the sanitizer see overreads. */
static bool compare_decoders(event_decoder *decoder, span original) {
    uint8_t *copy = memcpy(must_alloc(original.size), original.data, original.size);
    span bytes = {copy, original.size};
    static arena memory;
    event fast, general;

    arena_reset(&memory, SIZE_MAX);
    bool is_taken = fast_path_decode(bytes, &memory, &fast);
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

static void put_random_array(buffer *value, dice *from) {
    size_t rows = roll_below(from, 4);
    buffer body = {0}, shape = {0};
    uint8_t room[3 * 3 * 8];

    for (int side = 0; side < 2; side++) {
        buffer size = {0};
        put_varint(&size, 1, side ? 3 : rows);
        put_message(&shape, 2, &size);
    }

    bool has_strings = roll_below(from, 2);
    put_varint(&body, 1, has_strings ? 7 : 2);
    put_message(&body, 2, &shape);
    if (!has_strings)
        put_bytes(&body, 4, random_bytes(from, room, rows * 3 * 8));
    for (size_t i = 0; has_strings && i < rows * 3; i++)
        put_bytes(&body, 8, random_bytes(from, room, roll_below(from, 4)));
    put_message(value, 8, &body);
}

/* As protobuf libraries do with zeros, it leaves fields out. */
static void put_random_histogram_or_image(buffer *value, dice *from) {
    bool is_image = roll_below(from, 2);
    buffer body = {0};
    uint8_t room[4 * 8];

    for (int field = 1; field <= (is_image ? 4 : 7); field++) {
        if (!roll_below(from, 5))
            continue;
        if (field > (is_image ? 3 : 5))
            put_bytes(&body, field, random_bytes(from, room, 8 * roll_below(from, 5)));
        else if (is_image)
            put_varint(&body, field, roll_bits(from) >> roll_below(from, 64));
        else
            put_fixed(&body, field, random_bytes(from, room, 8).data, 8);
    }
    put_message(value, is_image ? 4 : 5, &body);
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

/* An event in one of the forms that real writers use. */
static buffer random_event(dice *from) {
    void (*const writers[])(buffer *, dice *) = {put_random_tensor, put_random_array,
                                                 put_random_histogram_or_image};
    buffer values = {0}, message = {0};
    uint8_t room[200];

    for (size_t count = 1 + roll_below(from, 3); count; count--) {
        buffer value = {0};
        put_bytes(&value, 1,
                  random_bytes(from, room, roll_below(from, roll_below(from, 8) ? 6 : 200)));
        size_t form = roll_below(from, COUNT_OF(writers) + 1);
        if (form == COUNT_OF(writers))
            put_fixed(&value, 2, random_bytes(from, room, 4).data, 4);
        else
            writers[form](&value, from);
        if (roll_below(from, 2))
            put_random_metadata(&value, from);
        put_message(&values, 1, &value);
    }

    if (roll_below(from, 8))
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

/* Returns how many records the fast path refused. */
static size_t compare_file(event_decoder *decoder, const char *path) {
    struct stat status;
    record_reader records = {0};
    record found = {.end = 0};
    size_t refused = 0;
    int fd = file_open_regular(path, &status);

    assert_true(fd >= 0);
    record_reader_open(&records, fd, (uint64_t)status.st_size, 4096);
    while (record_read(&records, found.end, &found) == RECORD_OK)
        refused += !compare_decoders(decoder, found.payload);
    record_reader_free(&records);
    close(fd);
    return refused;
}

static void agrees_on_every_record_of_the_real_writers(void **state) {
    event_decoder *decoder = must_zalloc(1, sizeof *decoder);
    glob_t files;

    (void)state;
    assert_int_equal(glob("tests/fixtures/*/*tfevents*", 0, NULL, &files), 0);
    assert_int_equal(glob("tests/fixtures/*/*/*tfevents*", GLOB_APPEND, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        size_t refused = compare_file(decoder, files.gl_pathv[i]);
        if (strstr(files.gl_pathv[i], "torch-diverges/") ||
            strstr(files.gl_pathv[i], "keras-diverges/validation"))
            assert_int_equal(refused, 1); /* the file's header */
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
