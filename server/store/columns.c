#include "store/columns.h"

/* A field this wide still fits one 64-bit access at any bit offset. Wider ones take all 64. */
enum { MAX_PACKED_WIDTH = 56 };

/* Zigzag, so that small negative numbers are short too. */
static uint8_t *put_varint(uint8_t *out, uint64_t word) {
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

static inline void put_bits(bit_writer *bits, uint64_t field, unsigned width) {
    bits->pending |= field << bits->pending_width;
    bits->pending_width += width;
    store_u64(bits->out, bits->pending);
    bits->out += bits->pending_width / 8;
    bits->pending >>= bits->pending_width & ~7U;
    bits->pending_width &= 7;
}

static uint8_t *pack(uint8_t *out, const uint64_t *fields, size_t count, uint64_t base,
                     unsigned width) {
    if (width > MAX_PACKED_WIDTH) {
        for (size_t i = 0; i < count; i++, out += sizeof(uint64_t))
            store_u64(out, fields[i] - base);
        return out;
    }

    bit_writer bits = {out, 0, 0};
    size_t i = 0;
    for (; i + 1 < count && 2 * width <= MAX_PACKED_WIDTH; i += 2)
        put_bits(&bits, (fields[i] - base) | (fields[i + 1] - base) << width, 2 * width);
    for (; i < count; i++)
        put_bits(&bits, fields[i] - base, width);
    return bits.out + (bits.pending_width > 0);
}

/* Steps and flags nearly always are, and this is quicker than finding their range. */
static bool is_regular(const uint8_t *column, size_t row_size, size_t count, uint64_t stride) {
    uint64_t expected = load_u64(column);

#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++, expected += stride) {
        if (load_u64(column + row * row_size) != expected)
            return false;
    }
    return true;
}

static uint8_t *encode_column(uint8_t *out, const uint8_t *column, size_t row_size, size_t count) {
    uint64_t differences[COLUMNS_MAX_ROWS], previous = load_u64(column);
    int64_t low = INT64_MAX, high = INT64_MIN;

    out = put_varint(out, previous);
    if (count <= 1)
        return out;

    uint64_t stride = load_u64(column + row_size) - previous;
    if (is_regular(column, row_size, count, stride)) {
        out = put_varint(out, stride);
        *out++ = 0;
        return out;
    }

#pragma GCC unroll 4
    for (size_t row = 1; row < count; row++) {
        uint64_t word = load_u64(column + row * row_size);
        int64_t difference = (int64_t)(word - previous);
        low = difference < low ? difference : low;
        high = difference > high ? difference : high;
        differences[row - 1] = (uint64_t)difference;
        previous = word;
    }

    unsigned width = 64 - (unsigned)__builtin_clzll((uint64_t)high - (uint64_t)low);
    if (width > MAX_PACKED_WIDTH)
        width = 64;

    out = put_varint(out, (uint64_t)low);
    *out++ = (uint8_t)width;
    return pack(out, differences, count - 1, (uint64_t)low, width);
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

uint8_t *columns_encode(uint8_t *out, const void *rows, size_t row_size, size_t count) {
    for (size_t at = 0; at < row_size; at += sizeof(uint64_t))
        out = encode_column(out, (const uint8_t *)rows + at, row_size, count);
    return out;
}

void columns_decode(span *in, void *rows, size_t row_size, size_t count) {
    for (size_t at = 0; at < row_size; at += sizeof(uint64_t))
        *in = decode_column(*in, (uint8_t *)rows + at, row_size, count);
}
