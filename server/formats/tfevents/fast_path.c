/* Accepts fields only once each and in the order of their numbers, as protobuf libraries write
 * them. That leaves no merging or overriding to imitate.
 *
 * A value that is no scalar becomes the message that protobuf-c would give, less its metadata.
 */
#include "formats/tfevents/fast_path.h"

#include "formats/tfevents/dtype.h"
#include "formats/tfevents/hparams.h"
#include "formats/tfevents/wire.h"

/* proto/event.proto has the messages. */
enum {
    EVENT_WALL_TIME = WIRE_KEY(1, WIRE_FIXED64),
    EVENT_STEP = WIRE_KEY(2, WIRE_VARINT),
    EVENT_SUMMARY = WIRE_KEY(5, WIRE_DELIMITED),
    SUMMARY_VALUE = WIRE_KEY(1, WIRE_DELIMITED),
    VALUE_TAG = WIRE_KEY(1, WIRE_DELIMITED),
    VALUE_SIMPLE = WIRE_KEY(2, WIRE_FIXED32),
    VALUE_IMAGE = WIRE_KEY(4, WIRE_DELIMITED),
    VALUE_HISTOGRAM = WIRE_KEY(5, WIRE_DELIMITED),
    VALUE_TENSOR = WIRE_KEY(8, WIRE_DELIMITED),
    VALUE_METADATA = WIRE_KEY(9, WIRE_DELIMITED),
    IMAGE_HEIGHT = WIRE_KEY(1, WIRE_VARINT),
    IMAGE_WIDTH = WIRE_KEY(2, WIRE_VARINT),
    IMAGE_COLORSPACE = WIRE_KEY(3, WIRE_VARINT),
    IMAGE_ENCODED = WIRE_KEY(4, WIRE_DELIMITED),
    HISTOGRAM_MIN = WIRE_KEY(1, WIRE_FIXED64),
    HISTOGRAM_MAX = WIRE_KEY(2, WIRE_FIXED64),
    HISTOGRAM_NUM = WIRE_KEY(3, WIRE_FIXED64),
    HISTOGRAM_SUM = WIRE_KEY(4, WIRE_FIXED64),
    HISTOGRAM_SUM_SQUARES = WIRE_KEY(5, WIRE_FIXED64),
    HISTOGRAM_BUCKET_LIMIT = WIRE_KEY(6, WIRE_DELIMITED),
    HISTOGRAM_BUCKET = WIRE_KEY(7, WIRE_DELIMITED),
    TENSOR_DTYPE = WIRE_KEY(1, WIRE_VARINT),
    TENSOR_SHAPE = WIRE_KEY(2, WIRE_DELIMITED),
    TENSOR_CONTENT = WIRE_KEY(4, WIRE_DELIMITED),
    TENSOR_FLOAT_VAL = WIRE_KEY(5, WIRE_DELIMITED),
    TENSOR_DOUBLE_VAL = WIRE_KEY(6, WIRE_DELIMITED),
    TENSOR_STRING_VAL = WIRE_KEY(8, WIRE_DELIMITED),
    SHAPE_DIM = WIRE_KEY(2, WIRE_DELIMITED),
    DIMENSION_SIZE = WIRE_KEY(1, WIRE_VARINT),
    METADATA_PLUGIN_DATA = WIRE_KEY(1, WIRE_DELIMITED),
    METADATA_DISPLAY_NAME = WIRE_KEY(2, WIRE_DELIMITED),
    METADATA_DESCRIPTION = WIRE_KEY(3, WIRE_DELIMITED),
    METADATA_DATA_CLASS = WIRE_KEY(4, WIRE_VARINT),
    PLUGIN_DATA_NAME = WIRE_KEY(1, WIRE_DELIMITED),
    PLUGIN_DATA_CONTENT = WIRE_KEY(2, WIRE_DELIMITED),
};

/* Past these, protobuf-c and its budget decide. */
enum { MAX_VALUES = 16384, MAX_DIMENSIONS = 8, MAX_STRINGS = 256 };

typedef struct {
    Tf__Value value;
    union {
        Tf__Image image;
        Tf__Histogram histogram;
        Tf__Tensor tensor;
    };
    Tf__Shape shape;
} value_message;

static size_t count_fields(wire in, uint8_t key) {
    size_t count = 0;

    for (wire field; wire_take_delimited(&in, key, &field);)
        count++;
    return count;
}

/* These three yield zero for a field that is not there. */

static uint64_t take_integer(wire *in, uint8_t key) {
    uint64_t value = 0;

    wire_take_varint(in, key, &value);
    return value;
}

static double take_double(wire *in, uint8_t key) {
    const uint8_t *bytes = wire_take_fixed(in, key, sizeof(double));
    return bytes ? load_double(bytes) : 0;
}

static ProtobufCBinaryData take_bytes(wire *in, uint8_t key) {
    wire field;

    if (!wire_take_delimited(in, key, &field))
        return (ProtobufCBinaryData){0, NULL};
    return (ProtobufCBinaryData){wire_span(field).size, (uint8_t *)field.at};
}

/* Copies them, since they may lie at any alignment. */
static bool take_doubles(wire *in, uint8_t key, arena *memory, double **numbers, size_t *count) {
    ProtobufCBinaryData packed = take_bytes(in, key);
    if (!packed.len)
        return true;

    *count = packed.len / sizeof **numbers;
    *numbers = packed.len % sizeof **numbers ? NULL : arena_alloc(memory, packed.len);
    return *numbers && memcpy(*numbers, packed.data, packed.len);
}

static bool decode_image(wire in, Tf__Image *image) {
    *image = (Tf__Image)TF__IMAGE__INIT;
    image->height = (int32_t)take_integer(&in, IMAGE_HEIGHT);
    image->width = (int32_t)take_integer(&in, IMAGE_WIDTH);
    image->colorspace = (int32_t)take_integer(&in, IMAGE_COLORSPACE);
    image->encoded = take_bytes(&in, IMAGE_ENCODED);
    return wire_is_empty(in);
}

static bool decode_histogram(wire in, arena *memory, Tf__Histogram *to) {
    *to = (Tf__Histogram)TF__HISTOGRAM__INIT;
    to->min = take_double(&in, HISTOGRAM_MIN);
    to->max = take_double(&in, HISTOGRAM_MAX);
    to->num = take_double(&in, HISTOGRAM_NUM);
    to->sum = take_double(&in, HISTOGRAM_SUM);
    to->sum_squares = take_double(&in, HISTOGRAM_SUM_SQUARES);
    return take_doubles(&in, HISTOGRAM_BUCKET_LIMIT, memory, &to->bucket_limit,
                        &to->n_bucket_limit) &&
           take_doubles(&in, HISTOGRAM_BUCKET, memory, &to->bucket, &to->n_bucket) &&
           wire_is_empty(in);
}

static bool decode_shape(wire in, arena *memory, Tf__Shape *shape) {
    size_t count = count_fields(in, SHAPE_DIM);
    Tf__Dimension *sizes =
        count > MAX_DIMENSIONS ? NULL : arena_alloc(memory, count * sizeof *sizes);

    *shape = (Tf__Shape)TF__SHAPE__INIT;
    shape->dim = sizes ? arena_alloc(memory, count * sizeof(Tf__Dimension *)) : NULL;
    for (wire field; shape->dim && wire_take_delimited(&in, SHAPE_DIM, &field); sizes++) {
        *sizes = (Tf__Dimension)TF__DIMENSION__INIT;
        sizes->size = (int64_t)take_integer(&field, DIMENSION_SIZE);
        shape->dim[shape->n_dim++] = sizes;
        if (!wire_is_empty(field))
            return false;
    }
    return wire_is_empty(in);
}

static bool decode_tensor(wire in, arena *memory, Tf__Tensor *to, Tf__Shape *shape_room) {
    wire shape;

    *to = (Tf__Tensor)TF__TENSOR__INIT;
    to->dtype = (int32_t)take_integer(&in, TENSOR_DTYPE);
    if (wire_take_delimited(&in, TENSOR_SHAPE, &shape)) {
        to->shape = shape_room;
        if (!decode_shape(shape, memory, shape_room))
            return false;
    }
    to->content = take_bytes(&in, TENSOR_CONTENT);

    size_t count = count_fields(in, TENSOR_STRING_VAL);
    if (count && count <= MAX_STRINGS)
        to->string_val = arena_alloc(memory, count * sizeof *to->string_val);
    while (to->string_val && to->n_string_val < count)
        to->string_val[to->n_string_val++] = take_bytes(&in, TENSOR_STRING_VAL);
    return wire_is_empty(in);
}

/* Takes an image, a histogram or a tensor. */
static const Tf__Value *take_message(wire *in, arena *memory) {
    value_message *made = arena_alloc(memory, sizeof *made);
    bool is_decoded = false;
    wire field;
    if (!made)
        return NULL;

    Tf__Value *value = &made->value;
    *value = (Tf__Value)TF__VALUE__INIT;
    if (wire_take_delimited(in, VALUE_IMAGE, &field)) {
        value->data_case = TF__VALUE__DATA_IMAGE;
        value->image = &made->image;
        is_decoded = decode_image(field, value->image);
    } else if (wire_take_delimited(in, VALUE_HISTOGRAM, &field)) {
        value->data_case = TF__VALUE__DATA_HISTOGRAM;
        value->histogram = &made->histogram;
        is_decoded = decode_histogram(field, memory, value->histogram);
    } else if (wire_take_delimited(in, VALUE_TENSOR, &field)) {
        value->data_case = TF__VALUE__DATA_TENSOR;
        value->tensor = &made->tensor;
        is_decoded = decode_tensor(field, memory, value->tensor, &made->shape);
    }
    return is_decoded ? value : NULL;
}

static void set_scalar(event_value *value, const uint8_t *bytes, size_t size) {
    value->scalar_bytes = bytes;
    value->scalar = size == sizeof(float) ? (number){load_u32(bytes), NUMBER_FLOAT32}
                                          : (number){load_u64(bytes), NUMBER_FLOAT64};
}

static bool decode_scalar_tensor(wire in, event_value *value) {
    uint64_t code = take_integer(&in, TENSOR_DTYPE);
    size_t size = code == DT_FLOAT ? sizeof(float) : sizeof(double);
    wire data;

    if ((code != DT_FLOAT && code != DT_DOUBLE) || take_bytes(&in, TENSOR_SHAPE).len)
        return false;
    if (!wire_take_delimited(&in, TENSOR_CONTENT, &data) &&
        !wire_take_delimited(&in, code == DT_FLOAT ? TENSOR_FLOAT_VAL : TENSOR_DOUBLE_VAL, &data))
        return false;
    if (wire_span(data).size != size || !wire_is_empty(in))
        return false;

    set_scalar(value, data.at, size);
    value->is_tensor = true;
    return true;
}

static bool take_scalar(wire *in, event_value *value) {
    const uint8_t *simple = wire_take_fixed(in, VALUE_SIMPLE, sizeof(float));
    wire rest = *in, tensor;

    if (simple)
        set_scalar(value, simple, sizeof(float));
    else if (wire_take_delimited(&rest, VALUE_TENSOR, &tensor) &&
             decode_scalar_tensor(tensor, value))
        *in = rest;
    return value->scalar_bytes != NULL;
}

static bool decode_metadata(wire in, span *plugin) {
    wire plugin_data;

    if (wire_take_delimited(&in, METADATA_PLUGIN_DATA, &plugin_data)) {
        *plugin = span_of_field(take_bytes(&plugin_data, PLUGIN_DATA_NAME));
        take_bytes(&plugin_data, PLUGIN_DATA_CONTENT);
        if (!wire_is_empty(plugin_data))
            return false;
    }
    take_bytes(&in, METADATA_DISPLAY_NAME);
    take_bytes(&in, METADATA_DESCRIPTION);
    take_integer(&in, METADATA_DATA_CLASS);
    return wire_is_empty(in);
}

static bool decode_value(wire in, arena *memory, event_value *value) {
    wire tag, metadata;

    /* Hyperparameters lie in the metadata. */
    if (!wire_take_delimited(&in, VALUE_TAG, &tag) || hparams_owns_tag(wire_span(tag)))
        return false;

    *value = (event_value){.tag = wire_span(tag)};
    if (!take_scalar(&in, value)) {
        value->message = take_message(&in, memory);
        if (!value->message)
            return false;
    }
    if (wire_take_delimited(&in, VALUE_METADATA, &metadata) &&
        !decode_metadata(metadata, &value->plugin))
        return false;
    return wire_is_empty(in);
}

bool fast_path_decode_value(span bytes, arena *memory, event_value *value) {
    return decode_value((wire){bytes.data, bytes.data + bytes.size}, memory, value);
}

bool fast_path_find_values(span bytes, size_t count, value_extent *found) {
    wire in = {bytes.data, bytes.data + bytes.size}, summary, value;

    take_double(&in, EVENT_WALL_TIME);
    take_integer(&in, EVENT_STEP);
    if (!wire_take_delimited(&in, EVENT_SUMMARY, &summary) || !wire_is_empty(in))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (!wire_take_delimited(&summary, SUMMARY_VALUE, &value))
            return false;
        found[i] = (value_extent){(uint64_t)(value.at - bytes.data), wire_span(value).size, 0};
    }
    return wire_is_empty(summary);
}

bool fast_path_decode(span bytes, arena *memory, event *decoded) {
    wire in = {bytes.data, bytes.data + bytes.size}, summary, value;
    double time = take_double(&in, EVENT_WALL_TIME);
    int64_t step = (int64_t)take_integer(&in, EVENT_STEP);
    if (!wire_take_delimited(&in, EVENT_SUMMARY, &summary) || !wire_is_empty(in))
        return false;

    size_t count = count_fields(summary, SUMMARY_VALUE);
    event_value *values = count > MAX_VALUES ? NULL : arena_alloc(memory, count * sizeof *values);
    if (!values)
        return false;

    *decoded = (event){.time = time, .step = step, .values = values, .value_count = count};
    while (wire_take_delimited(&summary, SUMMARY_VALUE, &value)) {
        if (!decode_value(value, memory, values++))
            return false;
    }
    return wire_is_empty(summary);
}
