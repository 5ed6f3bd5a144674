#include "formats/tfevents/tensor.h"

#include <float.h>
#include <math.h>

#include "base/reals.h"

/* Counts are doubles, which are exact up to here. */
static const uint64_t MAX_ELEMENTS = UINT64_C(1) << 53;

typedef struct {
    const void *data;
    size_t count, stride;
} value_list;

#define VALUE_LIST(message, field)                                                                 \
    ((value_list){(message)->field, (message)->n_##field, sizeof *(message)->field})

static value_list listed_values(const Tf__Tensor *message, dtype_field field) {
    switch (field) {
    case FIELD_FLOAT:
        return VALUE_LIST(message, float_val);
    case FIELD_DOUBLE:
        return VALUE_LIST(message, double_val);
    case FIELD_INT:
        return VALUE_LIST(message, int_val);
    case FIELD_INT64:
        return VALUE_LIST(message, int64_val);
    case FIELD_UINT32:
        return VALUE_LIST(message, uint32_val);
    case FIELD_UINT64:
        return VALUE_LIST(message, uint64_val);
    case FIELD_BOOL:
        return VALUE_LIST(message, bool_val);
    case FIELD_HALF:
        return VALUE_LIST(message, half_val);
    case FIELD_SCOMPLEX:
        return VALUE_LIST(message, scomplex_val);
    case FIELD_DCOMPLEX:
        return VALUE_LIST(message, dcomplex_val);
    default:
        return (value_list){message->float8_val.data, message->float8_val.len, 1};
    }
}

static bool count_elements(const Tf__Shape *shape, uint64_t *elements) {
    *elements = 1;
    for (size_t axis = 0; shape && axis < shape->n_dim; axis++) {
        int64_t size = shape->dim[axis]->size;
        if (size < 0 || __builtin_mul_overflow(*elements, (uint64_t)size, elements))
            return false;
    }
    return *elements <= MAX_ELEMENTS;
}

static const char *why_no_numbers(int32_t code) {
    switch (dtype_base_code(code)) {
    case DT_RESOURCE:
        return "a resource handle: it refers to a variable and holds no numbers";
    case DT_VARIANT:
        return "a variant: it wraps an opaque object and holds no numbers";
    default:
        return "a tensor of an unknown element type";
    }
}

const char *tensor_open(const Tf__Tensor *message, tensor *opened) {
    *opened = (tensor){.type = dtype_find(message->dtype)};
    if (!opened->type)
        return why_no_numbers(message->dtype);
    if (!count_elements(message->shape, &opened->elements))
        return "a tensor with an impossible shape: negative, or past the limit of 2^53 elements";

    size_t parts = dtype_is_complex(opened->type) ? 2 : 1;
    value_list values = listed_values(message, opened->type->field);
    if (message->content.len) {
        size_t stride = (opened->type->bits + 7U) / 8;
        if (message->content.len != opened->elements * parts * stride)
            return "a tensor whose data does not match its shape";
        values = (value_list){message->content.data, message->content.len / stride, stride};
    }
    if (values.count % parts || values.count / parts > opened->elements)
        return "a tensor whose data does not match its shape";

    opened->data = values.data;
    opened->stored = values.count / parts;
    opened->stride = values.stride;
    return NULL;
}

static inline number stored_number(const tensor *from, size_t position) {
    const uint8_t *at = from->data + position * from->stride;

    /* The two types of nearly every tensor need no decoding. */
    if (from->type->encoding == ENCODING_FLOAT32)
        return (number){load_u32(at), NUMBER_FLOAT32};
    if (from->type->encoding == ENCODING_FLOAT64)
        return (number){load_u64(at), NUMBER_FLOAT64};

    uint64_t bits = 0;
    memcpy(&bits, at, from->stride);
    return dtype_number(from->type, bits);
}

static inline size_t stored_index(const tensor *from, uint64_t index) {
    return index < from->stored ? (size_t)index : from->stored - 1;
}

number tensor_number(const tensor *from, uint64_t index) {
    return from->stored ? stored_number(from, stored_index(from, index))
                        : dtype_number(from->type, 0);
}

double tensor_real(const tensor *from, uint64_t index) {
    if (!from->stored)
        return 0;

    size_t position = stored_index(from, index);
    if (!dtype_is_complex(from->type))
        return number_to_double(stored_number(from, position));

    double real = number_to_double(stored_number(from, 2 * position));
    double imaginary = number_to_double(stored_number(from, 2 * position + 1));
    if (isnan(real) || isnan(imaginary))
        return NAN;
    if (isinf(real) || isinf(imaginary))
        return isinf(real) ? real : imaginary;
    return fmin(hypot(real, imaginary), DBL_MAX);
}

/* A few stored values can stand for billions of elements, so loops visit each stored one once. */
static size_t distinct_elements(const tensor *from) {
    return from->stored ? from->stored : from->elements > 0;
}

static double repeats_of(const tensor *from, size_t index) {
    return index + 1 < from->stored ? 1 : (double)(from->elements - index);
}

tally tensor_tally(const tensor *from) {
    tally figures = {.count = (double)from->elements, .min = INFINITY, .max = -INFINITY};
    total sum = {0};

    for (size_t i = 0, end = distinct_elements(from); i < end; i++) {
        double value = tensor_real(from, i), repeats = repeats_of(from, i);
        if (isfinite(value)) {
            total_add(&sum, value, repeats);
            figures.min = value < figures.min ? value : figures.min;
            figures.max = value > figures.max ? value : figures.max;
        } else if (isnan(value)) {
            figures.nan += repeats;
        } else {
            *(value > 0 ? &figures.pos_inf : &figures.neg_inf) += repeats;
        }
    }

    figures.unbinned = figures.nan + figures.pos_inf + figures.neg_inf;
    figures.mean = total_mean(&sum);
    if (sum.weight == 0)
        figures.min = figures.max = NAN;
    return figures;
}

void tensor_bin(const tensor *from, const tally *figures, double *counts, size_t bins) {
    for (size_t i = 0, end = distinct_elements(from); i < end; i++) {
        double value = tensor_real(from, i);
        if (isfinite(value))
            counts[bin_index(figures->min, figures->max, bins, value)] += repeats_of(from, i);
    }
}
