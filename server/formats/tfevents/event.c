#include "formats/tfevents/event.h"

#include "formats/tfevents/fast_path.h"

enum {
    /* Real events unpack to a few times their size. Empty submessages unpack to 100 times. */
    BUDGET_BASE_BYTES = 32 << 20,
    BUDGET_PER_BYTE = 12,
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

bool event_decode(event_decoder *decoder, span bytes, event *decoded) {
    start_event(decoder, bytes);
    if (!fast_path_decode(bytes, &decoder->memory, decoded))
        return event_decode_general(decoder, bytes, decoded);

    decoder->fast_count++;
    return true;
}

void event_decoder_free(event_decoder *decoder) {
    arena_free(&decoder->memory);
}
