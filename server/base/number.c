#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/shortest.h"

enum {
    MAX_DIGITS = 24, /* in groups of eight */
    MAX_TEXT = 32 + MAX_DIGITS,
    /* Outside these positions of the decimal point, a real is written with an exponent. */
    LEFTMOST_POINT = -5,
    RIGHTMOST_POINT = 16,
};

/* Splits a number below 10^8 into halves, quarters and digits, each in its own lane of one word. */
static void put_eight_digits(char *to, uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f; /* each divided by 100 */
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f; /* each divided by 10 */

    store_u64(to, (tens | (twos - tens * 10) << 8) + 0x0101010101010101 * '0');
}

/* Writes the digits so that they end at `end`, and returns where they start. */
static char *digits_before(char *end, uint64_t value) {
    const uint32_t eight_digits = 100000000;

    for (; value >= eight_digits; value /= eight_digits)
        put_eight_digits(end -= 8, (uint32_t)(value % eight_digits));
    put_eight_digits(end -= 8, (uint32_t)value);

    uint64_t nonzero = load_u64(end) ^ 0x0101010101010101 * '0';
    return end + (nonzero ? __builtin_ctzll(nonzero) / 8 : 7);
}

/* Copies more than `count`, which is quicker than copying just that. */
static char *put_digits(char *to, const char *from, int count) {
    return (char *)memcpy(to, from, MAX_DIGITS) + count;
}

static char *put(char *to, const char *from, int count) {
    return (char *)memcpy(to, from, (size_t)count) + count;
}

static char *put_zeros(char *to, int count) {
    return (char *)memset(to, '0', (size_t)count) + count;
}

static char *put_integer(char *to, uint64_t magnitude) {
    char room[2 * MAX_DIGITS] = {0}, *end = room + MAX_DIGITS;
    const char *digits = digits_before(end, magnitude);
    return put_digits(to, digits, (int)(end - digits));
}

static char *put_decimal(char *to, decimal value) {
    char room[2 * MAX_DIGITS] = {0}, *end = room + MAX_DIGITS;
    const char *digits = digits_before(end, value.digits);
    int count = (int)(end - digits), point = count + value.exponent;

    if (point < LEFTMOST_POINT || point > RIGHTMOST_POINT) {
        *to++ = digits[0];
        if (count > 1)
            to = put_digits(put(to, ".", 1), digits + 1, count - 1);
        return put_integer(put(to, point > 0 ? "e+" : "e-", 2), (uint64_t)abs(point - 1));
    }
    if (point <= 0)
        return put_digits(put_zeros(put(to, "0.", 2), -point), digits, count);
    if (point >= count)
        return put_zeros(put_digits(to, digits, count), point - count);
    return put_digits(put(put_digits(to, digits, point), ".", 1), digits + point, count - point);
}

static char *put_real(char *to, number value) {
    double real = number_to_double(value);

    if (isnan(real))
        return stpcpy(to, "NaN");
    if (signbit(real))
        *to++ = '-';
    if (isinf(real))
        return stpcpy(to, "Infinity");
    if (real == 0) /* many JSON readers take a bare -0 for an integer, and lose its sign */
        return stpcpy(to, signbit(real) ? "0.0" : "0");
    return put_decimal(to, value.type == NUMBER_FLOAT32 ? shortest_float((float)real)
                                                        : shortest_double(real));
}

void number_print(buffer *out, number value) {
    char *start = buffer_reserve(out, MAX_TEXT), *end;

    if (value.type == NUMBER_FLOAT32 || value.type == NUMBER_FLOAT64)
        end = put_real(start, value);
    else if (value.type == NUMBER_INT64 && (int64_t)value.bits < 0)
        end = put_integer(put(start, "-", 1), 0 - value.bits);
    else
        end = put_integer(start, value.bits);
    out->size += (size_t)(end - start);
}

const char *number_nonfinite_name(double real) {
    return isnan(real) ? "NaN" : real > 0 ? "+Inf" : "-Inf";
}

bool number_parse_int(const char *text, int64_t *integer) {
    char *end;

    errno = 0;
    *integer = strtoll(text, &end, 10);
    return !errno && end != text && !*end && !isspace((unsigned char)*text);
}

bool number_parse_double(const char *text, double *real) {
    char *end;

    *real = strtod(text, &end);
    return end != text && !*end && !isspace((unsigned char)*text) && !isnan(*real) &&
           !strpbrk(text, "xX");
}
