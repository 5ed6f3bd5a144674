#include "record/png.h"

#include <math.h>
#include <zlib.h>

#include "base/memory.h"

#define SIGNATURE "\x89PNG\r\n\x1a\n"

enum {
    MAX_CHANNELS = 4,
    /* In the header, which is the first chunk. */
    WIDTH_AT = 16,
    HEIGHT_AT = 20,
    COLOUR_TYPE_AT = 25,
};

/* By number of channels: grey, grey with alpha, RGB, RGBA. */
static const uint8_t COLOUR_TYPES[MAX_CHANNELS + 1] = {0, 0, 4, 2, 6};

static void put_big_endian(buffer *out, uint32_t word) {
    store_u32(buffer_reserve(out, sizeof word), __builtin_bswap32(word));
    out->size += sizeof word;
}

static void put_chunk(buffer *png, const char *type, span body) {
    put_big_endian(png, (uint32_t)body.size);
    size_t start = png->size;
    buffer_puts(png, type);
    buffer_append(png, body.data, body.size);
    put_big_endian(png, (uint32_t)crc32_z(0, (uint8_t *)png->data + start, png->size - start));
}

static bool encode(buffer *png, const picture *image, span rows) {
    const uint8_t format[] = {8, COLOUR_TYPES[image->channels], 0, 0, 0};
    uLongf size = compressBound(rows.size);
    uint8_t *packed = must_alloc(size);
    bool is_packed = compress2(packed, &size, rows.data, rows.size, Z_BEST_SPEED) == Z_OK;
    buffer header = {0};

    put_big_endian(&header, (uint32_t)image->width);
    put_big_endian(&header, (uint32_t)image->height);
    buffer_append(&header, format, sizeof format);

    buffer_puts(png, SIGNATURE);
    put_chunk(png, "IHDR", buffer_span(&header));
    put_chunk(png, "IDAT", (span){packed, is_packed ? size : 0});
    put_chunk(png, "IEND", (span){0});
    buffer_free(&header);
    free(packed);
    return is_packed;
}

/* Where an element of the array goes among PNG's rows, each of which starts with a filter byte. */
static size_t place_of(const picture *image, bool is_fortran, size_t index) {
    size_t width = (size_t)image->width, height = (size_t)image->height;
    size_t channels = (size_t)image->channels, row_size = width * channels;

    size_t row = is_fortran ? index % height : index / row_size;
    size_t column =
        is_fortran ? index / height % width * channels + index / height / width : index % row_size;
    return row * (row_size + 1) + 1 + column;
}

bool png_from_npy(picture *image, buffer *png, attachment *bytes, buffer *problem) {
    npy_array array;
    if (!npy_open(&array, bytes, problem))
        return false;

    uint64_t channels = array.rank == 3 ? array.shape[2] : 1;
    if (array.rank < 2 || array.rank > 3 || !array.elements || channels > MAX_CHANNELS)
        buffer_puts(problem,
                    "an image must be height x width, or height x width x 1 to 4 channels");
    else if (array.elements > (uint64_t)MAX_IMAGE_MEGABYTES << 20)
        buffer_printf(problem, "the image has over %d million values", MAX_IMAGE_MEGABYTES);
    if (problem->size)
        return false;

    *image = (picture){{0}, (int32_t)array.shape[1], (int32_t)array.shape[0], (int32_t)channels};
    size_t size = (size_t)(array.elements + array.shape[0]), index = 0;
    uint8_t *rows = must_zalloc(size, 1);
    double values[NPY_PIECE], scale = array.kind == 'f' || array.kind == 'b' ? UINT8_MAX : 1;

    for (size_t count; (count = npy_read(&array, bytes, values));) {
        for (size_t i = 0; i < count; i++)
            rows[place_of(image, array.is_fortran, index++)] =
                (uint8_t)lrint(fmin(fmax(values[i] * scale, 0), UINT8_MAX));
    }
    if (!encode(png, image, (span){rows, size}))
        buffer_puts(problem, "there is not enough memory to compress the image");
    image->png = buffer_span(png);
    free(rows);
    return !problem->size;
}

bool png_from_file(picture *image, buffer *png, attachment *bytes, buffer *problem) {
    if (bytes->left > (uint64_t)MAX_IMAGE_MEGABYTES << 20) {
        buffer_printf(problem, "the image is over %d MB", MAX_IMAGE_MEGABYTES);
        return false;
    }
    if (!attachment_read(bytes, (size_t)bytes->left, png) || png->size <= COLOUR_TYPE_AT ||
        !span_starts_with(buffer_span(png), span_of(SIGNATURE))) {
        buffer_puts(problem, "the bytes after the line are not a PNG file");
        return false;
    }

    *image = (picture){.png = buffer_span(png),
                       .width = (int32_t)__builtin_bswap32(load_u32(png->data + WIDTH_AT)),
                       .height = (int32_t)__builtin_bswap32(load_u32(png->data + HEIGHT_AT)),
                       .channels = 3}; /* as a palette has */
    for (int32_t channels = 1; channels <= MAX_CHANNELS; channels++) {
        if (COLOUR_TYPES[channels] == (uint8_t)png->data[COLOUR_TYPE_AT])
            image->channels = channels;
    }
    return true;
}
