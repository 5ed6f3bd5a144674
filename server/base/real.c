/* The method is Eisel and Lemire's: multiply the digits by the leading bits of a power of ten. The
 * few products that lie too near the middle of two doubles to tell are left to strtod.
 */
#include "base/real.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/powers.h"

enum {
    MAX_DIGITS = 19, /* fit in 64 bits */
    FRACTION_BITS = 52,
    BIAS = 1023,
    MAX_BIASED_EXPONENT = 2046,
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static inline bool is_digit_at(const uint8_t *at, const uint8_t *end) {
    return at < end && (unsigned)(*at - '0') <= 9;
}

/* Each byte of the word is a digit's value, the first in the lowest byte. */
static inline uint64_t value_of_eight(uint64_t word) {
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(word * 10000 + (word >> 32));
}

static inline const uint8_t *add_few_digits(const uint8_t *at, const uint8_t *end,
                                            uint64_t *digits) {
    for (; is_digit_at(at, end); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Takes eight at a time, so that the length of a number costs no mispredicted branch. */
static inline const uint8_t *add_many_digits(const uint8_t *at, const uint8_t *end,
                                             uint64_t *digits) {
    static const uint32_t TENS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

    for (; end - at >= 8; at += 8) {
        uint64_t word = load_u64(at) ^ EACH_BYTE('0');
        uint64_t others = ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
        if (others) {
            int count = __builtin_ctzll(others) / 8;
            *digits = *digits * TENS[count] + value_of_eight(word << 8 << (56 - 8 * count));
            return at + count;
        }
        *digits = *digits * TENS[8] + value_of_eight(word);
    }
    return add_few_digits(at, end, digits);
}

/* An `e` with no digits after it is no part of the number. */
static const uint8_t *add_exponent(const uint8_t *mark, const uint8_t *end, int64_t *exponent) {
    const uint8_t *at = mark + 1;
    bool is_negative = at < end && *at == '-';
    int64_t size = 0;

    at += at < end && (*at == '-' || *at == '+');
    if (!is_digit_at(at, end))
        return mark;

    for (; is_digit_at(at, end); at++)
        size = size < INT32_MAX ? size * 10 + (*at - '0') : size;
    *exponent += is_negative ? -size : size;
    return at;
}

static inline bool convert(uint64_t digits, int64_t exponent, double *real) {
    if (!digits || exponent < MIN_POWER || exponent > MAX_POWER) {
        *real = 0;
        return !digits;
    }

    int zeros = __builtin_clzll(digits);
    uint64_t product = wide_multiply(digits << zeros, powers_of_ten()[exponent].high).high;
    int top = (int)(product >> 63), dropped_bits = 10 + top;

    /* The true product may be up to one more. */
    uint64_t half = UINT64_C(1) << (dropped_bits - 1), dropped = product & (2 * half - 1);
    int biased = floor_log2_pow10((int)exponent) + 63 + top - zeros + BIAS;
    if (dropped - (half - 1) <= 1 || biased < 1 || biased >= MAX_BIASED_EXPONENT)
        return false;

    /* The leading bit, and a carry from rounding, both add to the exponent. */
    uint64_t bits =
        ((uint64_t)(biased - 1) << FRACTION_BITS) + (product >> dropped_bits) + (dropped > half);
    *real = load_double(&bits);
    return true;
}

static double convert_slowly(const uint8_t *from, const uint8_t *to) {
    buffer copy = {0};

    buffer_append(&copy, from, (size_t)(to - from));
    double real = strtod(buffer_text(&copy), NULL);
    buffer_free(&copy);
    return real;
}

static size_t count_leading_zeros(const uint8_t *at, const uint8_t *end) {
    size_t count = 0;

    for (; at < end && (*at == '0' || *at == '.'); at++)
        count += *at == '0';
    return count;
}

static const uint8_t *scan_word(const uint8_t *at, const uint8_t *end, double *real) {
    static const char *const WORDS[] = {"nan", "infinity", "inf"};

    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++) {
        size_t size = strlen(WORDS[i]);
        if ((size_t)(end - at) >= size && strncasecmp((const char *)at, WORDS[i], size) == 0) {
            *real = i ? INFINITY : NAN;
            return at + size;
        }
    }
    return NULL;
}

/* Returns where it ends, or NULL. */
static inline const uint8_t *scan_unsigned(const uint8_t *first, const uint8_t *end, double *real) {
    uint64_t digits = 0;
    const uint8_t *at = add_few_digits(first, end, &digits);
    size_t count = (size_t)(at - first);
    int64_t exponent = 0;

    if (at < end && *at == '.') {
        const uint8_t *fraction = at + 1;
        at = add_many_digits(fraction, end, &digits);
        exponent = fraction - at;
        count += (size_t)(at - fraction);
    }
    if (!count)
        return scan_word(first, end, real);

    bool fits = count <= MAX_DIGITS || count - count_leading_zeros(first, at) <= MAX_DIGITS;
    if (at < end && (*at | 0x20) == 'e')
        at = add_exponent(at, end, &exponent);
    if (!fits || !convert(digits, exponent, real))
        *real = convert_slowly(first, at);
    return at;
}

size_t real_scan(span text, double *real) {
    if (!text.size)
        return 0;

    bool is_negative = text.data[0] == '-';
    const uint8_t *end = scan_unsigned(text.data + (is_negative || text.data[0] == '+'),
                                       text.data + text.size, real);
    if (!end)
        return 0;

    *real = is_negative && !isnan(*real) ? -*real : *real;
    return (size_t)(end - text.data);
}
