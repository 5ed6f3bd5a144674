/* Accepts fields only once each and in the order of their numbers, as protobuf libraries write
 * them. That leaves no merging or overriding to imitate.
 */
#include "tfevents/fast_path.h"

#include "tfevents/dtype.h"

enum { VARINT = 0, FIXED64 = 1, DELIMITED = 2, FIXED32 = 5 };

/* The byte that opens each field. proto/event.proto has the messages. */
enum {
    EVENT_WALL_TIME = 1 << 3 | FIXED64,
    EVENT_STEP = 2 << 3 | VARINT,
    EVENT_SUMMARY = 5 << 3 | DELIMITED,
    SUMMARY_VALUE = 1 << 3 | DELIMITED,
    VALUE_TAG = 1 << 3 | DELIMITED,
    VALUE_SIMPLE = 2 << 3 | FIXED32,
    VALUE_TENSOR = 8 << 3 | DELIMITED,
    VALUE_METADATA = 9 << 3 | DELIMITED,
    TENSOR_DTYPE = 1 << 3 | VARINT,
    TENSOR_SHAPE = 2 << 3 | DELIMITED,
    TENSOR_CONTENT = 4 << 3 | DELIMITED,
    TENSOR_FLOAT_VAL = 5 << 3 | DELIMITED,
    TENSOR_DOUBLE_VAL = 6 << 3 | DELIMITED,
    METADATA_PLUGIN_DATA = 1 << 3 | DELIMITED,
    METADATA_DISPLAY_NAME = 2 << 3 | DELIMITED,
    METADATA_DESCRIPTION = 3 << 3 | DELIMITED,
    METADATA_DATA_CLASS = 4 << 3 | VARINT,
    PLUGIN_DATA_NAME = 1 << 3 | DELIMITED,
};

typedef struct {
    const uint8_t *at, *end;
} wire;

/* Each take_ function consumes its field if that comes next and is whole, and otherwise consumes
 * nothing. So a message is understood exactly when its wire ends up empty.
 */

static inline bool is_empty(wire in) {
    return in.at == in.end;
}

static inline span span_of_wire(wire in) {
    return (span){in.at, (size_t)(in.end - in.at)};
}

static inline const uint8_t *take_fixed(wire *in, uint8_t key, ptrdiff_t size) {
    if (in->end - in->at <= size || *in->at != key)
        return NULL;
    in->at += 1 + size;
    return in->at - size;
}

static inline bool take_varint(wire *in, uint8_t key, uint64_t *value) {
    if (is_empty(*in) || *in->at != key)
        return false;

    uint64_t sum = 0;
    const uint8_t *at = in->at + 1;
    for (int shift = 0; shift < 64 && at < in->end; shift += 7) {
        sum |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80) {
            in->at = at;
            *value = sum;
            return true;
        }
    }
    return false;
}

/* Lengths of one or two bytes reach 16 KB, which is plenty for scalars. */
static inline bool take_delimited(wire *in, uint8_t key, wire *inner) {
    if (in->end - in->at < 2 || *in->at != key)
        return false;

    const uint8_t *start = in->at + 2;
    ptrdiff_t size = in->at[1];
    if (size >= 0x80) {
        if (start == in->end || *start >= 0x80)
            return false;
        size = (size & 0x7f) | *start++ << 7;
    }
    if (size > in->end - start)
        return false;

    *inner = (wire){start, start + size};
    in->at = inner->end;
    return true;
}

static inline bool decode_tensor(wire in, number *scalar) {
    uint64_t code;
    wire shape, data;

    if (!take_varint(&in, TENSOR_DTYPE, &code) || (code != DT_FLOAT && code != DT_DOUBLE))
        return false;
    if (take_delimited(&in, TENSOR_SHAPE, &shape) && !is_empty(shape))
        return false;
    if (!take_delimited(&in, TENSOR_CONTENT, &data) &&
        !take_delimited(&in, code == DT_FLOAT ? TENSOR_FLOAT_VAL : TENSOR_DOUBLE_VAL, &data))
        return false;
    if (span_of_wire(data).size != (code == DT_FLOAT ? sizeof(float) : sizeof(double)))
        return false;

    *scalar = code == DT_FLOAT ? (number){load_u32(data.at), NUMBER_FLOAT32}
                               : (number){load_u64(data.at), NUMBER_FLOAT64};
    return is_empty(in);
}

static inline bool decode_metadata(wire in, span *plugin) {
    wire plugin_data, name, ignored;
    uint64_t data_class;

    if (take_delimited(&in, METADATA_PLUGIN_DATA, &plugin_data)) {
        if (take_delimited(&plugin_data, PLUGIN_DATA_NAME, &name))
            *plugin = span_of_wire(name);
        if (!is_empty(plugin_data))
            return false;
    }
    take_delimited(&in, METADATA_DISPLAY_NAME, &ignored);
    take_delimited(&in, METADATA_DESCRIPTION, &ignored);
    take_varint(&in, METADATA_DATA_CLASS, &data_class);
    return is_empty(in);
}

static inline bool decode_value(wire in, event_value *value) {
    wire tag, tensor, metadata;

    if (!take_delimited(&in, VALUE_TAG, &tag))
        return false;
    *value = (event_value){.tag = span_of_wire(tag)};

    const uint8_t *simple = take_fixed(&in, VALUE_SIMPLE, sizeof(float));
    if (simple)
        value->scalar = (number){load_u32(simple), NUMBER_FLOAT32};
    else if (take_delimited(&in, VALUE_TENSOR, &tensor) && decode_tensor(tensor, &value->scalar))
        value->is_tensor = true;
    else
        return false;

    if (take_delimited(&in, VALUE_METADATA, &metadata) &&
        !decode_metadata(metadata, &value->plugin))
        return false;
    return is_empty(in);
}

bool fast_path_decode(span bytes, event_value values[FAST_PATH_MAX_VALUES], event *decoded) {
    wire in = {bytes.data, bytes.data + bytes.size}, summary, value;
    uint64_t step = 0;

    const uint8_t *time = take_fixed(&in, EVENT_WALL_TIME, sizeof(double));
    take_varint(&in, EVENT_STEP, &step);
    if (!time || !take_delimited(&in, EVENT_SUMMARY, &summary) || !is_empty(in))
        return false;

    size_t count = 0;
    while (take_delimited(&summary, SUMMARY_VALUE, &value)) {
        if (count == FAST_PATH_MAX_VALUES || !decode_value(value, &values[count++]))
            return false;
    }

    *decoded = (event){
        .time = load_double(time), .step = (int64_t)step, .values = values, .value_count = count};
    return is_empty(summary);
}
