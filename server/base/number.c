#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/shortest.h"

enum {
    MAX_DIGITS = 20,
    MAX_TEXT = 32,
    /* Outside these positions of the decimal point, a real is written with an exponent. */
    LEFTMOST_POINT = -5,
    RIGHTMOST_POINT = 16,
};

/* Writes the digits so that they end at `end`, and returns where they start. */
static char *digits_before(char *end, uint64_t value) {
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + value % 10);
    if (value >= 10)
        *--end = (char)('0' + value / 10);
    return end;
}

static char *put(char *to, const char *from, int count) {
    return (char *)memcpy(to, from, (size_t)count) + count;
}

static char *put_zeros(char *to, int count) {
    return (char *)memset(to, '0', (size_t)count) + count;
}

static char *put_integer(char *to, uint64_t magnitude) {
    char room[MAX_DIGITS], *end = room + sizeof room;
    const char *digits = digits_before(end, magnitude);
    return put(to, digits, (int)(end - digits));
}

static char *put_decimal(char *to, decimal value) {
    char room[MAX_DIGITS], *end = room + sizeof room;
    const char *digits = digits_before(end, value.digits);
    int count = (int)(end - digits), point = count + value.exponent;

    if (point < LEFTMOST_POINT || point > RIGHTMOST_POINT) {
        *to++ = digits[0];
        if (count > 1)
            to = put(put(to, ".", 1), digits + 1, count - 1);
        return put_integer(put(to, point > 0 ? "e+" : "e-", 2), (uint64_t)abs(point - 1));
    }
    if (point <= 0)
        return put(put_zeros(put(to, "0.", 2), -point), digits, count);
    if (point >= count)
        return put_zeros(put(to, digits, count), point - count);
    return put(put(put(to, digits, point), ".", 1), digits + point, count - point);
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
