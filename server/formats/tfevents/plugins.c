#include "formats/tfevents/plugins.h"

#include "formats/tfevents/tensor.h"
#include "layout.pb-c.h"

/* An `audio` tensor has a row for each clip. */
enum { CLIP_BYTES, CLIP_LABEL, CLIP_COLUMNS };

static contents_status malformed(contents *read, const char *fault) {
    read->fault = fault;
    return CONTENTS_MALFORMED;
}

/* For a message that was not unpacked. To go over the budget is a fault of the message. */
static contents_status undecoded(const arena *memory, contents *read, const char *fault) {
    if (memory->is_over_budget)
        return malformed(read, "the message has too many parts to be decoded");
    return memory->is_spent ? CONTENTS_NO_MEMORY : malformed(read, fault);
}

static const Tf__Tensor *tensor_of(const Tf__Value *message) {
    return message->data_case == TF__VALUE__DATA_TENSOR ? message->tensor : NULL;
}

static bool is_matrix(const Tf__Tensor *message) {
    return message && message->shape && message->shape->n_dim == 2;
}

static contents_status read_clip(span bytes, arena *memory, contents *read) {
    ProtobufCAllocator allocator = event_allocator(memory);
    const Tf__Audio *audio = tf__audio__unpack(&allocator, bytes.size, bytes.data);
    if (!audio)
        return undecoded(memory, read, "the audio's message cannot be decoded");
    if (!audio->encoded.len)
        return malformed(read, "the audio's message holds no sound");

    read->parts = event_spans(&audio->encoded, 1, memory);
    read->part_count = 1;
    return contents_read_if(read->parts != NULL);
}

contents_status plugins_read_audio(const Tf__Value *message, arena *memory, contents *read) {
    if (message->data_case == TF__VALUE__DATA_AUDIO)
        return read_clip(span_of_field(message->audio), memory, read);

    const Tf__Tensor *rows = tensor_of(message);
    if (!is_matrix(rows) || rows->shape->dim[1]->size != CLIP_COLUMNS ||
        rows->n_string_val % CLIP_COLUMNS ||
        (uint64_t)rows->shape->dim[0]->size != rows->n_string_val / CLIP_COLUMNS)
        return malformed(read, "audio must be a tensor of strings, with a clip and its label in "
                               "each row");

    size_t count = rows->n_string_val / CLIP_COLUMNS;
    span *clips = event_allocate(memory, count, sizeof *clips);
    span *labels = event_allocate(memory, count, sizeof *labels);
    for (size_t i = 0; clips && labels && i < count; i++) {
        clips[i] = span_of_field(rows->string_val[i * CLIP_COLUMNS + CLIP_BYTES]);
        labels[i] = span_of_field(rows->string_val[i * CLIP_COLUMNS + CLIP_LABEL]);
    }
    *read = (contents){.parts = clips, .labels = labels, .part_count = count};
    return contents_read_if(clips && labels);
}

contents_status plugins_read_pr_curve(const Tf__Value *message, arena *memory, contents *read) {
    const Tf__Tensor *rows = tensor_of(message);
    tensor numbers;

    if (!is_matrix(rows) || tensor_open(rows, &numbers) || dtype_is_complex(numbers.type) ||
        rows->shape->dim[0]->size != PR_ROW_COUNT || !numbers.elements)
        return malformed(read, "a precision-recall curve must be a tensor of 6 rows of numbers");

    /* Other tensors may repeat their last number, but here a few bytes could ask for any amount. */
    if (numbers.stored < numbers.elements)
        return malformed(read, "the curve has fewer numbers than its shape needs");

    size_t count = numbers.stored;
    number *figures = event_allocate(memory, count, sizeof *figures);
    for (size_t i = 0; figures && i < count; i++)
        figures[i] = tensor_number(&numbers, i);
    read->curve = (pr_curve){figures, count / PR_ROW_COUNT};
    return contents_read_if(figures != NULL);
}

static bool convert_chart(const Tf__Chart *message, arena *memory, custom_chart *chart) {
    const Tf__Multiline *lines = message->multiline;
    size_t margin_count = message->margins ? message->margins->n_margin : 0;
    chart_margin *margins = event_allocate(memory, margin_count, sizeof *margins);

    for (size_t i = 0; margins && i < margin_count; i++) {
        const Tf__Margin *each = message->margins->margin[i];
        margins[i] = (chart_margin){span_of_field(each->value), span_of_field(each->lower),
                                    span_of_field(each->upper)};
    }
    *chart = (custom_chart){
        .title = span_of_field(message->title), .margins = margins, .margin_count = margin_count};
    if (lines) {
        chart->patterns = event_spans(lines->pattern, lines->n_pattern, memory);
        chart->pattern_count = lines->n_pattern;
    }
    return margins && (!lines || chart->patterns);
}

static bool convert_category(const Tf__Category *message, arena *memory, chart_category *category) {
    custom_chart *charts = event_allocate(memory, message->n_chart, sizeof *charts);
    bool is_whole = charts != NULL;

    for (size_t i = 0; is_whole && i < message->n_chart; i++)
        is_whole = convert_chart(message->chart[i], memory, &charts[i]);
    *category = (chart_category){span_of_field(message->title), message->closed != 0, charts,
                                 message->n_chart};
    return is_whole;
}

contents_status plugins_read_layout(const Tf__Value *message, arena *memory, contents *read) {
    const Tf__Tensor *strings = tensor_of(message);
    if (!strings || strings->n_string_val != 1)
        return malformed(read, "a layout must be a tensor of one string");

    ProtobufCAllocator allocator = event_allocator(memory);
    span bytes = span_of_field(strings->string_val[0]);
    const Tf__Layout *decoded = tf__layout__unpack(&allocator, bytes.size, bytes.data);
    if (!decoded)
        return undecoded(memory, read, "the layout's message cannot be decoded");

    chart_category *categories = event_allocate(memory, decoded->n_category, sizeof *categories);
    bool is_whole = categories != NULL;
    for (size_t i = 0; is_whole && i < decoded->n_category; i++)
        is_whole = convert_category(decoded->category[i], memory, &categories[i]);
    read->charts = (chart_layout){categories, decoded->n_category};
    return contents_read_if(is_whole);
}
