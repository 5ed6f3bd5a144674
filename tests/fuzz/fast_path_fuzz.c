/* The input is an event. If the fast path takes it, protobuf-c must too, with the same meaning. */
#include "formats/tfevents/fast_path.h"
#include "formats/tfevents/value.h"
#include "wire.h"

/* A value's data as protobuf-c packs it. The fast path keeps the names apart from that. */
static buffer packed_data(Tf__Value message) {
    buffer out = {0};

    message.tag = message.node_name = (ProtobufCBinaryData){0};
    message.metadata = NULL;
    char *room = buffer_reserve(&out, tf__value__get_packed_size(&message) + 1);
    out.size = tf__value__pack(&message, (uint8_t *)room);
    return out;
}

static void compare_data(const event_value *fast, const event_value *general) {
    if (!fast->message) {
        size_t size = fast->scalar.type == NUMBER_FLOAT32 ? sizeof(float) : sizeof(double);
        require(take_word(&(span){fast->scalar_bytes, size}, size) == fast->scalar.bits);
        require(fast->is_tensor == (general->message->data_case == TF__VALUE__DATA_TENSOR));
        return;
    }

    buffer ours = packed_data(*fast->message), theirs = packed_data(*general->message);
    require(span_equal(buffer_span(&ours), buffer_span(&theirs)));
    buffer_free(&ours);
    buffer_free(&theirs);
}

static void compare_values(const event_value *fast, const event_value *general) {
    require(span_equal(fast->tag, general->tag) && span_equal(fast->plugin, general->plugin));
    compare_data(fast, general);

    for (sample_kind declared = 0; declared <= KIND_UNKNOWN; declared++) {
        sample a = value_sample(fast, declared), b = value_sample(general, declared);
        require(a.kind == b.kind && a.nonfinite == b.nonfinite && a.detail == b.detail);
        require(a.value.type == b.value.type && a.value.bits == b.value.bits);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static event_decoder decoder;
    static arena memory;
    span bytes = {data, size};
    event fast, general;
    bool is_valid = event_decode_general(&decoder, bytes, &general);

    arena_reset(&memory, SIZE_MAX);
    if (fast_path_decode(bytes, &memory, &fast)) {
        require(is_valid && load_u64(&fast.time) == load_u64(&general.time));
        require(fast.step == general.step && fast.is_start == general.is_start);
        require(fast.value_count == general.value_count);
        for (size_t i = 0; i < fast.value_count; i++)
            compare_values(&fast.values[i], &general.values[i]);
    }
    return 0;
}
