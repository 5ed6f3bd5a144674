#include "record/npy.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "formats/tfevents/dtype.h"

#define MAGIC "\x93NUMPY"

enum { MAX_HEADER_BYTES = 64 * 1024, MAX_ITEM_BYTES = 16, SHOWN_BYTES = 16 };

/* The magic, two version bytes, and a length of two bytes in version 1 or four after it. */
static bool read_header(attachment *bytes, buffer *header) {
    buffer start = {0};
    size_t version_at = strlen(MAGIC), length = 0;
    bool is_read = attachment_read(bytes, version_at + 2, &start) &&
                   span_starts_with(buffer_span(&start), span_of(MAGIC));

    if (is_read) {
        size_t length_size = start.data[version_at] == 1 ? 2 : 4;
        start.size = 0;
        is_read = attachment_read(bytes, length_size, &start);
        memcpy(&length, start.data, start.size);
    }
    buffer_free(&start);
    return is_read && length <= MAX_HEADER_BYTES && attachment_read(bytes, length, header);
}

/* The header is a Python dictionary. This finds where a key's value starts. */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_type(npy_array *array, const char *text) {
    char *end;

    array->is_swapped = *text == '>';
    text += *text && strchr("<>|=", *text);
    if (!*text || !isdigit((uint8_t)text[1]))
        return false;

    array->kind = *text;
    size_t size = array->item_size = strtoul(text + 1, &end, 10);
    bool is_word = size == 2 || size == 4 || size == 8;
    if (*end != '\'' && *end != '"')
        return false;
    if (array->kind == 'f')
        return is_word || size == sizeof(long double);
    return array->kind == 'b' ? size == 1 : strchr("iu", array->kind) && (is_word || size == 1);
}

static bool parse_shape(npy_array *array, const char *text) {
    if (*text++ != '(')
        return false;

    array->elements = 1;
    for (char *end; isdigit((uint8_t)*text); text = end + strspn(end, "L, ")) {
        uint64_t size = strtoull(text, &end, 10);
        if (__builtin_mul_overflow(array->elements, size, &array->elements))
            return false;
        if (array->rank++ < NPY_KEPT_AXES)
            array->shape[array->rank - 1] = size;
    }
    return *text == ')';
}

static void parse_header(npy_array *array, const char *header, uint64_t data_bytes,
                         buffer *problem) {
    const char *type = value_of(header, "descr");
    uint64_t needed;

    array->is_fortran = *value_of(header, "fortran_order") == 'T';
    if (!parse_type(array, type)) {
        size_t size = strcspn(type, "'\"");
        buffer_puts(problem, "the array's dtype \"");
        text_append_clean(problem,
                          (span){(const uint8_t *)type, size < SHOWN_BYTES ? size : SHOWN_BYTES});
        buffer_puts(problem, "\" is not bool, an integer or a real float");
    } else if (!parse_shape(array, value_of(header, "shape")) ||
               __builtin_mul_overflow(array->elements, array->item_size, &needed)) {
        buffer_puts(problem, "the array's header has no valid shape");
    } else if (needed != data_bytes) {
        buffer_printf(problem,
                      "the array needs %" PRIu64
                      " bytes after its header, but \"_npy\" leaves %" PRIu64,
                      needed, data_bytes);
    }
}

bool npy_open(npy_array *array, attachment *bytes, buffer *problem) {
    buffer header = {0};

    *array = (npy_array){0};
    if (read_header(bytes, &header))
        parse_header(array, buffer_text(&header), bytes->left, problem);
    else
        buffer_puts(problem, "the bytes after the line are not a .npy array");
    buffer_free(&header);
    return !problem->size;
}

/* A finite value must stay finite, or it would be counted as an infinity. */
static double narrow(const uint8_t *item) {
    long double wide;

    memcpy(&wide, item, sizeof wide);
    return isfinite(wide) ? (double)fminl(fmaxl(wide, -DBL_MAX), DBL_MAX) : (double)wide;
}

static double to_double(const npy_array *array, const uint8_t *item) {
    uint64_t bits = 0;
    size_t size = array->item_size, unused_bits = 64 - 8 * size;
    if (size > sizeof bits)
        return narrow(item);

    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)item[i] << 8 * i;
    if (array->kind == 'f')
        return number_to_double(size == 2
                                    ? dtype_number(dtype_find(DT_HALF), bits)
                                    : (number){bits, size == 4 ? NUMBER_FLOAT32 : NUMBER_FLOAT64});
    return array->kind == 'i' ? (double)((int64_t)(bits << unused_bits) >> unused_bits)
                              : (double)bits;
}

size_t npy_read(const npy_array *array, attachment *bytes, double values[NPY_PIECE]) {
    size_t size = array->item_size;
    span items = attachment_take(bytes, size, NPY_PIECE * size);
    size_t count = items.size / size;

    for (size_t i = 0; i < count; i++) {
        const uint8_t *item = items.data + i * size;
        uint8_t swapped[MAX_ITEM_BYTES] = {0};
        for (size_t at = 0; array->is_swapped && at < size; at++)
            swapped[at] = item[size - 1 - at];
        values[i] = to_double(array, array->is_swapped ? swapped : item);
    }
    return count;
}

void npy_bin(const npy_array *array, attachment *bytes, binner *bins) {
    size_t size = array->item_size;

    /* The usual arrays are binned where they were read to. */
    if (array->kind == 'f' && !array->is_swapped &&
        (size == sizeof(float) || size == sizeof(double))) {
        for (span items; (items = attachment_take(bytes, size, SIZE_MAX)).size;) {
            if (size == sizeof(float))
                binner_add_floats(bins, (const float *)items.data, items.size / size);
            else
                binner_add_doubles(bins, (const double *)items.data, items.size / size);
        }
        return;
    }

    double values[NPY_PIECE];
    for (size_t count; (count = npy_read(array, bytes, values));)
        binner_add_doubles(bins, values, count);
}
