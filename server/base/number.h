/* A number in the type that it was logged in, and its shortest exact text. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/buffer.h"

typedef enum { NUMBER_FLOAT32, NUMBER_FLOAT64, NUMBER_INT64, NUMBER_UINT64 } number_type;

typedef struct {
    uint64_t bits; /* a float32 has the low half */
    number_type type;
} number;

static inline number number_from_float(float real) {
    return (number){load_u32(&real), NUMBER_FLOAT32};
}

static inline number number_from_double(double real) {
    return (number){load_u64(&real), NUMBER_FLOAT64};
}

static inline number number_from_int(int64_t integer) {
    return (number){(uint64_t)integer, NUMBER_INT64};
}

/* Exact, except for integers beyond 2^53. */
static inline double number_to_double(number value) {
    if (value.type == NUMBER_FLOAT32) {
        uint32_t bits = (uint32_t)value.bits;
        float real;
        memcpy(&real, &bits, sizeof real);
        return real;
    }
    if (value.type == NUMBER_FLOAT64)
        return load_double(&value.bits);
    return value.type == NUMBER_INT64 ? (double)(int64_t)value.bits : (double)value.bits;
}

/* Exact for two integers of the same type too. */
static inline bool number_is_below(number a, number b) {
    if (a.type == NUMBER_INT64 && b.type == NUMBER_INT64)
        return (int64_t)a.bits < (int64_t)b.bits;
    if (a.type == NUMBER_UINT64 && b.type == NUMBER_UINT64)
        return a.bits < b.bits;
    return number_to_double(a) < number_to_double(b);
}

/* Appends the shortest text that reads back as the same number in its type, whatever the locale.
 * That is valid JSON, except for NaN, Infinity and -Infinity.
 */
void number_print(buffer *out, number value);

/* "NaN", "+Inf" or "-Inf", as people and Prometheus read them. */
const char *number_nonfinite_name(double real);

/* Reads a whole string as one decimal number. These refuse spaces, trailing text and NaN. */
bool number_parse_int(const char *text, int64_t *integer);
bool number_parse_double(const char *text, double *real);

#endif
