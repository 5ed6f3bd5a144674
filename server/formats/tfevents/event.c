#include "formats/tfevents/event.h"

#include "formats/tfevents/fast_path.h"
#include "os/processor.h"

enum {
    /* Real events unpack to a few times their size. Empty submessages unpack to 100 times. */
    BUDGET_BASE_BYTES = 32 << 20,
    BUDGET_PER_BYTE = 12,

    /* An event with fewer values or bytes costs little more to read whole than one value does. */
    MIN_PARTED_VALUES = 2,
    MIN_PARTED_BYTES = 4096,
};

static void *allocate(void *memory, size_t size) {
    return arena_alloc(memory, size);
}

static void keep_until_reset(void *memory, void *allocation) {
    (void)memory;
    (void)allocation;
}

ProtobufCAllocator event_allocator(arena *memory) {
    return (ProtobufCAllocator){allocate, keep_until_reset, memory};
}

void *event_allocate(arena *memory, size_t count, size_t size) {
    memory->budget = SIZE_MAX;
    return arena_alloc(memory, count * size);
}

const span *event_spans(const ProtobufCBinaryData *fields, size_t count, arena *memory) {
    span *spans = event_allocate(memory, count, sizeof *spans);

    for (size_t i = 0; spans && i < count; i++)
        spans[i] = span_of_field(fields[i]);
    return spans;
}

static event_value describe(const Tf__Value *message) {
    event_value value = {.message = message};

    value.tag = span_of_field(message->tag.len ? message->tag : message->node_name);
    if (message->metadata && message->metadata->plugin_data)
        value.plugin = span_of_field(message->metadata->plugin_data->plugin_name);
    return value;
}

static void start_event(event_decoder *decoder, span bytes) {
    arena_reset(&decoder->memory, BUDGET_BASE_BYTES + bytes.size * BUDGET_PER_BYTE);
}

bool event_decode_general(event_decoder *decoder, span bytes, event *decoded) {
    ProtobufCAllocator allocator = event_allocator(&decoder->memory);

    start_event(decoder, bytes);
    decoder->general_count++;
    const Tf__Event *message = tf__event__unpack(&allocator, bytes.size, bytes.data);
    if (!message)
        return false;

    *decoded = (event){.time = message->wall_time, .step = message->step};
    if (message->what_case == TF__EVENT__WHAT_SESSION_LOG)
        decoded->is_start = message->session_log->status == SESSION_START;
    if (message->what_case != TF__EVENT__WHAT_SUMMARY)
        return true;

    const Tf__Summary *summary = message->summary;
    event_value *values = arena_alloc(&decoder->memory, summary->n_value * sizeof *values);
    if (!values)
        return false;
    for (size_t i = 0; i < summary->n_value; i++)
        values[i] = describe(summary->value[i]);
    decoded->values = values;
    decoded->value_count = summary->n_value;
    return true;
}

static bool has_contents(const event_value *value) {
    return value->message && value->message->data_case != TF__VALUE__DATA_SIMPLE_VALUE;
}

static bool is_worth_parting(span bytes, const event *decoded) {
    if (bytes.size < MIN_PARTED_BYTES || decoded->value_count < MIN_PARTED_VALUES)
        return false;

    for (size_t i = 0; i < decoded->value_count; i++) {
        if (has_contents(&decoded->values[i]))
            return true;
    }
    return false;
}

/* Returns false if memory runs out. */
static bool add_extents(span bytes, arena *memory, event *decoded) {
    value_extent *found = arena_alloc(memory, decoded->value_count * sizeof *found);
    crc32c_function *crc = processor_crc32c();

    if (!found || !fast_path_find_values(bytes, decoded->value_count, found))
        return found != NULL;

    for (size_t i = 0; i < decoded->value_count; i++)
        found[i].checksum = crc(bytes.data + found[i].start, (size_t)found[i].size);
    decoded->extents = found;
    return true;
}

bool event_decode(event_decoder *decoder, span bytes, event *decoded) {
    start_event(decoder, bytes);
    if (fast_path_decode(bytes, &decoder->memory, decoded))
        decoder->fast_count++;
    else if (!event_decode_general(decoder, bytes, decoded))
        return false;

    return !is_worth_parting(bytes, decoded) || add_extents(bytes, &decoder->memory, decoded);
}

uint8_t *event_start_value(event_decoder *decoder, size_t size) {
    start_event(decoder, (span){NULL, size});
    return arena_alloc(&decoder->memory, size);
}

const Tf__Value *event_decode_value(event_decoder *decoder, span bytes) {
    ProtobufCAllocator allocator = event_allocator(&decoder->memory);
    event_value value;

    if (fast_path_decode_value(bytes, &decoder->memory, &value) && value.message)
        return value.message;
    return tf__value__unpack(&allocator, bytes.size, bytes.data);
}

void event_decoder_free(event_decoder *decoder) {
    arena_free(&decoder->memory);
}
