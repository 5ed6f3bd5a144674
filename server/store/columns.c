#include "store/columns.h"

#include "base/lanes.h"
#include "os/processor.h"

/* A field this wide still fits one 64-bit access at any bit offset. Wider ones take all 64. */
enum { MAX_PACKED_WIDTH = 56 };

/* Zigzag, so that small negative numbers are short too. */
static INLINED uint8_t *put_varint(uint8_t *out, uint64_t word) {
    for (word = word << 1 ^ (0 - (word >> 63)); word >= 0x80; word >>= 7)
        *out++ = (uint8_t)(word | 0x80);
    *out++ = (uint8_t)word;
    return out;
}

static inline uint8_t take_byte(span *in) {
    if (!in->size)
        return 0;
    in->size--;
    return *in->data++;
}

static inline uint64_t take_varint(span *in) {
    uint64_t sum = 0;
    uint8_t byte = 0x80;

    for (int shift = 0; shift < 64 && byte & 0x80; shift += 7) {
        byte = take_byte(in);
        sum |= (uint64_t)(byte & 0x7f) << shift;
    }
    return sum >> 1 ^ (0 - (sum & 1));
}

typedef struct {
    uint8_t *out;
    uint64_t pending; /* the bits that do not fill a byte yet */
    unsigned pending_width;
} bit_writer;

static INLINED void put_bits(bit_writer *bits, uint64_t field, unsigned width) {
    bits->pending |= field << bits->pending_width;
    bits->pending_width += width;
    store_u64(bits->out, bits->pending);
    bits->out += bits->pending_width / 8;
    bits->pending >>= bits->pending_width & ~7U;
    bits->pending_width &= 7;
}

/* The differences between neighbouring rows in a few columns, and the smallest of each. */
typedef struct {
    uint64_t fields[COLUMNS_MAX_ROWS - 1][LANE_COUNT];
    uint64_t base[LANE_COUNT], range[LANE_COUNT];
} survey;

static INLINED void survey_columns(survey *found, const uint8_t *columns, size_t row_size,
                                   size_t count) {
    unsigned_lanes previous, words;
    lane_ranges ranges;

    lane_ranges_start(&ranges);
    memcpy(&previous, columns, sizeof previous);
#pragma GCC unroll 2
    for (size_t row = 1; row < count; row++, previous = words) {
        memcpy(&words, columns + row * row_size, sizeof words);
        lanes differences = (lanes)(words - previous);
        lane_ranges_widen(&ranges, &differences);
        memcpy(found->fields[row - 1], &differences, sizeof differences);
    }

    unsigned_lanes range = (unsigned_lanes)ranges.high - (unsigned_lanes)ranges.low;
    memcpy(found->base, &ranges.low, sizeof found->base);
    memcpy(found->range, &range, sizeof found->range);
}

static INLINED uint8_t *pack(uint8_t *out, const survey *found, size_t lane, size_t count,
                             unsigned width) {
    uint64_t base = found->base[lane];
    bit_writer bits = {out, 0, 0};
    size_t i = 0;

    if (width > MAX_PACKED_WIDTH) {
        for (; i < count; i++, out += sizeof(uint64_t))
            store_u64(out, found->fields[i][lane] - base);
        return out;
    }
    for (; i + 1 < count && 2 * width <= MAX_PACKED_WIDTH; i += 2)
        put_bits(&bits,
                 (found->fields[i][lane] - base) | (found->fields[i + 1][lane] - base) << width,
                 2 * width);
    for (; i < count; i++)
        put_bits(&bits, found->fields[i][lane] - base, width);
    return bits.out + (bits.pending_width > 0);
}

static INLINED uint8_t *encode_differences(uint8_t *out, const survey *found, size_t lane,
                                           size_t count) {
    uint64_t range = found->range[lane];
    unsigned width = range ? 64 - (unsigned)__builtin_clzll(range) : 0;

    if (width > MAX_PACKED_WIDTH)
        width = 64;
    out = put_varint(out, found->base[lane]);
    *out++ = (uint8_t)width;
    return width ? pack(out, found, lane, count, width) : out;
}

static INLINED uint8_t *encode(uint8_t *out, const uint8_t *rows, size_t row_size, size_t count) {
    size_t column_count = row_size / sizeof(uint64_t);
    survey found;

    for (size_t column = 0; column < column_count;) {
        /* The last survey may overlap the one before. */
        size_t first = column + LANE_COUNT <= column_count ? column : column_count - LANE_COUNT;

        survey_columns(&found, rows + first * sizeof(uint64_t), row_size, count);
        for (; column < first + LANE_COUNT; column++) {
            out = put_varint(out, load_u64(rows + column * sizeof(uint64_t)));
            if (count > 1)
                out = encode_differences(out, &found, column - first, count - 1);
        }
    }
    return out;
}

ON_WIDE_VECTORS static uint8_t *encode_on_wide_vectors(uint8_t *out, const void *rows,
                                                       size_t row_size, size_t count) {
    return encode(out, rows, row_size, count);
}

uint8_t *columns_encode(uint8_t *out, const void *rows, size_t row_size, size_t count) {
    return processor_has_wide_vectors() ? encode_on_wide_vectors(out, rows, row_size, count)
                                        : encode(out, rows, row_size, count);
}

static span decode_column(span in, uint8_t *column, size_t row_size, size_t count) {
    uint64_t word = take_varint(&in);

    store_u64(column, word);
    if (count <= 1)
        return in;

    uint64_t base = take_varint(&in);
    size_t width = take_byte(&in), size = (width * (count - 1) + 7) / 8;
    if (!width || size > in.size) {
#pragma GCC unroll 4
        for (size_t row = 1; row < count; row++)
            store_u64(column + row * row_size, word += base);
        return in;
    }

    uint64_t mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
#pragma GCC unroll 4
    for (size_t row = 1, bit = 0; row < count; row++, bit += width) {
        word += base + (load_u64(in.data + bit / 8) >> bit % 8 & mask);
        store_u64(column + row * row_size, word);
    }
    return span_after(in, size);
}

void columns_decode(span *in, void *rows, size_t row_size, size_t count) {
    for (size_t at = 0; at < row_size; at += sizeof(uint64_t))
        *in = decode_column(*in, (uint8_t *)rows + at, row_size, count);
}
