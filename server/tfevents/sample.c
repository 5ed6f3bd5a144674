#include "tfevents/sample.h"

#include <math.h>

/* An `images` tensor holds its width and height as text, and then the images. */
enum { IMAGE_WIDTH, IMAGE_HEIGHT, FIRST_IMAGE };

const char *sample_kind_name(sample_kind kind) {
    static const char *const names[KIND_COUNT] = {"scalar", "histogram", "tensor",
                                                  "text",   "image",     "other"};
    return names[kind];
}

plugin_id sample_plugin(span name) {
    static const char *const names[PLUGIN_FOREIGN] = {"", "scalars", "histograms", "text",
                                                      "images"};
    plugin_id plugin = PLUGIN_NONE;

    while (plugin < PLUGIN_FOREIGN && !span_equal(name, span_of(names[plugin])))
        plugin++;
    return plugin;
}

static void set_scalar(sample *meaning, number value) {
    meaning->kind = KIND_SCALAR;
    meaning->value = value;
    meaning->nonfinite = !isfinite(number_to_double(value));
}

static void set_images(sample *meaning, size_t count, uint32_t width, uint32_t height) {
    meaning->kind = KIND_IMAGE;
    meaning->figures.count = (double)count;
    meaning->width = width;
    meaning->height = height;
}

static uint32_t leading_integer(ProtobufCBinaryData text) {
    uint32_t value = 0;

    for (size_t i = 0; i < text.len && text.data[i] >= '0' && text.data[i] <= '9'; i++)
        value = value * 10 + (uint32_t)(text.data[i] - '0');
    return value;
}

static void from_strings(const Tf__Tensor *message, plugin_id plugin, sample *meaning) {
    if (plugin == PLUGIN_IMAGES && message->n_string_val >= FIRST_IMAGE)
        set_images(meaning, message->n_string_val - FIRST_IMAGE,
                   leading_integer(message->string_val[IMAGE_WIDTH]),
                   leading_integer(message->string_val[IMAGE_HEIGHT]));
    else
        meaning->kind = KIND_TEXT;
}

/* Data that does not have its plugin's usual shape is treated as if no plugin claimed it. */
static void from_tensor(const Tf__Tensor *message, plugin_id plugin, sample *meaning) {
    if (plugin == PLUGIN_FOREIGN)
        return;
    if (dtype_base_code(message->dtype) == DT_STRING) {
        from_strings(message, plugin, meaning);
        return;
    }

    tensor numbers;
    meaning->reason = tensor_open(message, &numbers);
    if (meaning->reason)
        return;

    bool complex = dtype_is_complex(numbers.type);
    if (plugin == PLUGIN_HISTOGRAMS && histogram_is_rows(message, &numbers)) {
        meaning->kind = KIND_HISTOGRAM;
        meaning->nonfinite = histogram_tally_rows(&numbers, &meaning->figures);
    } else if (numbers.elements == 1 && !complex) {
        set_scalar(meaning, tensor_number(&numbers, 0));
    } else {
        meaning->kind = KIND_TENSOR;
        meaning->figures = tensor_tally(&numbers);
        meaning->nonfinite = meaning->figures.unbinned > 0;
        if (!complex && dtype_number(numbers.type, 0).type == NUMBER_FLOAT32)
            meaning->value.type = NUMBER_FLOAT32;
    }
}

void sample_from_value(const event_value *value, plugin_id plugin, sample *meaning) {
    const Tf__Value *message = value->message;

    *meaning = (sample){.kind = KIND_OTHER,
                        .value.type = NUMBER_FLOAT64,
                        .figures = {.min = NAN, .max = NAN, .mean = NAN}};
    if (sample_is_plain_scalar(value, plugin))
        set_scalar(meaning, value->scalar);
    if (!message)
        return;

    switch (message->data_case) {
    case TF__VALUE__DATA_SIMPLE_VALUE:
        set_scalar(meaning, (number){load_u32(&message->simple_value), NUMBER_FLOAT32});
        break;
    case TF__VALUE__DATA_HISTOGRAM:
        meaning->kind = KIND_HISTOGRAM;
        meaning->nonfinite = histogram_tally_proto(message->histogram, &meaning->figures);
        break;
    case TF__VALUE__DATA_IMAGE:
        set_images(meaning, 1, (uint32_t)message->image->width, (uint32_t)message->image->height);
        break;
    case TF__VALUE__DATA_TENSOR:
        from_tensor(message->tensor, plugin, meaning);
        break;
    case TF__VALUE__DATA_AUDIO:
        meaning->reason = "audio";
        break;
    case TF__VALUE__DATA_OBSOLETE_HISTOGRAM:
        meaning->reason = "a histogram in a format from before TensorFlow's first release";
        break;
    default:
        meaning->reason = plugin == PLUGIN_FOREIGN ? NULL : "a value with no data";
    }
}

bool sample_histogram(const Tf__Value *message, sample_kind kind, histogram *built) {
    tensor numbers;

    if (message->data_case == TF__VALUE__DATA_HISTOGRAM)
        return histogram_from_proto(message->histogram, built);
    if (message->data_case != TF__VALUE__DATA_TENSOR || tensor_open(message->tensor, &numbers))
        return false;
    if (kind == KIND_HISTOGRAM)
        return histogram_from_rows(&numbers, built);

    tally figures = tensor_tally(&numbers);
    return histogram_from_tensor(&numbers, &figures, built);
}

bool sample_image(const Tf__Value *message, size_t index, span *encoded) {
    if (message->data_case == TF__VALUE__DATA_IMAGE && index == 0) {
        *encoded = span_of_field(message->image->encoded);
        return true;
    }
    if (message->data_case != TF__VALUE__DATA_TENSOR ||
        message->tensor->n_string_val < FIRST_IMAGE ||
        index >= message->tensor->n_string_val - FIRST_IMAGE)
        return false;

    *encoded = span_of_field(message->tensor->string_val[FIRST_IMAGE + index]);
    return true;
}
