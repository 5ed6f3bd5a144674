#include "formats/tfevents/value.h"

#include "base/memory.h"
#include "formats/tfevents/histogram.h"
#include "formats/tfevents/plugins.h"

/* An `images` tensor holds its width and height as text, and then the images. */
enum { IMAGE_WIDTH, IMAGE_HEIGHT, FIRST_IMAGE };

sample_kind value_kind_of_plugin(span name) {
    static const struct {
        const char *name;
        sample_kind kind;
    } plugins[] = {{"scalars", KIND_SCALAR},
                   {"histograms", KIND_HISTOGRAM},
                   {"text", KIND_TEXT},
                   {"images", KIND_IMAGE},
                   {"audio", KIND_AUDIO},
                   {"pr_curves", KIND_PR_CURVE},
                   {"custom_scalars", KIND_LAYOUT},
                   {"tensor", KIND_TENSOR}}; /* PyTorch's add_tensor */

    for (size_t i = 0; i < COUNT_OF(plugins); i++) {
        if (span_equal(name, span_of(plugins[i].name)))
            return plugins[i].kind;
    }
    return KIND_OTHER;
}

static sample described(sample_kind kind, const char *detail) {
    sample meaning = sample_of_kind(kind);

    meaning.detail = detail;
    return meaning;
}

static sample other(const char *detail) {
    return described(KIND_OTHER, detail);
}

static sample images(size_t count, uint32_t width, uint32_t height) {
    sample meaning = sample_of_kind(KIND_IMAGE);

    meaning.figures.count = (double)count;
    meaning.width = width;
    meaning.height = height;
    return meaning;
}

static sample scalar_tensor(number value, sample_kind declared) {
    sample meaning = sample_of_scalar(value);

    meaning.detail = declared == KIND_SCALAR ? NULL : "a tensor that is not the scalars plugin's";
    return meaning;
}

static uint32_t leading_integer(ProtobufCBinaryData text) {
    uint32_t value = 0;

    for (size_t i = 0; i < text.len && text.data[i] >= '0' && text.data[i] <= '9'; i++)
        value = value * 10 + (uint32_t)(text.data[i] - '0');
    return value;
}

static sample from_strings(const Tf__Tensor *message, sample_kind declared) {
    if (declared != KIND_IMAGE || message->n_string_val < FIRST_IMAGE)
        return sample_of_kind(KIND_TEXT);
    return images(message->n_string_val - FIRST_IMAGE,
                  leading_integer(message->string_val[IMAGE_WIDTH]),
                  leading_integer(message->string_val[IMAGE_HEIGHT]));
}

/* Unless its plugin is opaque, data that does not have the plugin's usual shape is treated as if no
 * plugin claimed it. */
static sample from_tensor(const Tf__Tensor *message, sample_kind declared) {
    if (value_kind_is_opaque(declared))
        return sample_of_kind(declared);
    if (dtype_base_code(message->dtype) == DT_STRING)
        return from_strings(message, declared);

    tensor numbers;
    const char *fault = tensor_open(message, &numbers);
    if (fault)
        return other(fault);

    if (declared == KIND_HISTOGRAM && histogram_is_rows(message, &numbers)) {
        sample rows = sample_of_kind(KIND_HISTOGRAM);
        rows.nonfinite = histogram_tally_rows(&numbers, &rows.figures);
        return rows;
    }

    bool complex = dtype_is_complex(numbers.type);
    if (numbers.elements == 1 && !complex)
        return scalar_tensor(tensor_number(&numbers, 0), declared);

    sample meaning = sample_of_kind(KIND_TENSOR);
    meaning.figures = tensor_tally(&numbers);
    meaning.figures.spread = fmax(fabs(meaning.figures.min), fabs(meaning.figures.max));
    meaning.nonfinite = meaning.figures.unbinned > 0;
    if (!complex && dtype_number(numbers.type, 0).type == NUMBER_FLOAT32)
        meaning.value.type = NUMBER_FLOAT32;
    return meaning;
}

static sample from_histogram(const Tf__Histogram *message) {
    sample meaning = sample_of_kind(KIND_HISTOGRAM);

    meaning.nonfinite = histogram_tally_proto(message, &meaning.figures);
    return meaning;
}

sample value_sample(const event_value *value, sample_kind declared) {
    const Tf__Value *message = value->message;

    if (value_is_plain_scalar(value, declared))
        return value->is_tensor ? scalar_tensor(value->scalar, declared)
                                : sample_of_scalar(value->scalar);
    if (!message)
        return sample_of_kind(declared);

    switch (message->data_case) {
    case TF__VALUE__DATA_SIMPLE_VALUE:
        return sample_of_scalar((number){load_u32(&message->simple_value), NUMBER_FLOAT32});
    case TF__VALUE__DATA_HISTOGRAM:
        return from_histogram(message->histogram);
    case TF__VALUE__DATA_IMAGE:
        return images(1, (uint32_t)message->image->width, (uint32_t)message->image->height);
    case TF__VALUE__DATA_TENSOR:
        return from_tensor(message->tensor, declared);
    case TF__VALUE__DATA_AUDIO:
        return described(KIND_AUDIO, "audio");
    case TF__VALUE__DATA_OBSOLETE_HISTOGRAM:
        return other("a histogram in a format from before TensorFlow's first release");
    default:
        return value_kind_is_opaque(declared) ? sample_of_kind(declared)
                                              : other("a value with no data");
    }
}

static contents_status read_buckets(const Tf__Value *message, sample_kind kind, histogram *built) {
    tensor numbers;

    if (message->data_case == TF__VALUE__DATA_HISTOGRAM)
        return contents_read_if(histogram_from_proto(message->histogram, built));
    if (message->data_case != TF__VALUE__DATA_TENSOR || tensor_open(message->tensor, &numbers))
        return CONTENTS_GONE;
    if (kind == KIND_HISTOGRAM)
        return contents_read_if(histogram_from_rows(&numbers, built));

    tally figures = tensor_tally(&numbers);
    return contents_read_if(histogram_from_tensor(&numbers, &figures, built));
}

static bool read_parts(const ProtobufCBinaryData *fields, size_t count, arena *memory,
                       contents *read) {
    read->parts = event_spans(fields, count, memory);
    read->part_count = count;
    return read->parts != NULL;
}

static bool read_shape(const Tf__Shape *shape, arena *memory, contents *read) {
    size_t rank = shape ? shape->n_dim : 0;
    int64_t *sizes = event_allocate(memory, rank, sizeof *sizes);

    for (size_t i = 0; sizes && i < rank; i++)
        sizes[i] = shape->dim[i]->size;
    read->shape = sizes;
    read->rank = rank;
    return sizes != NULL;
}

contents_status value_contents(const Tf__Value *message, sample_kind kind, arena *memory,
                               contents *read) {
    if (kind == KIND_AUDIO)
        return plugins_read_audio(message, memory, read);
    if (kind == KIND_PR_CURVE)
        return plugins_read_pr_curve(message, memory, read);
    if (kind == KIND_LAYOUT)
        return plugins_read_layout(message, memory, read);
    if (kind == KIND_HISTOGRAM || kind == KIND_TENSOR)
        return read_buckets(message, kind, &read->buckets);
    if (kind == KIND_IMAGE && message->data_case == TF__VALUE__DATA_IMAGE)
        return contents_read_if(read_parts(&message->image->encoded, 1, memory, read));
    if (message->data_case != TF__VALUE__DATA_TENSOR)
        return CONTENTS_GONE;

    const Tf__Tensor *strings = message->tensor;
    if (kind != KIND_IMAGE)
        return contents_read_if(
            read_parts(strings->string_val, strings->n_string_val, memory, read) &&
            read_shape(strings->shape, memory, read));
    if (strings->n_string_val < FIRST_IMAGE)
        return CONTENTS_GONE;
    return contents_read_if(read_parts(strings->string_val + FIRST_IMAGE,
                                       strings->n_string_val - FIRST_IMAGE, memory, read));
}
