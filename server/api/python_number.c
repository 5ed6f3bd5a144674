#include "api/python_number.h"

#include <math.h>

#include "base/shortest.h"

/* Outside this range of magnitudes, Python writes an exponent. */
static const double SMALLEST_PLAIN = 1e-4, SMALLEST_TOO_LARGE = 1e16;

/* The exponent has a sign, and at least two digits. */
static void print_scientific(buffer *out, double real) {
    decimal value = shortest_double(real);

    buffer_puts(out, real < 0 ? "-" : "");
    size_t start = out->size;
    number_print(out, (number){value.digits, NUMBER_UINT64});

    size_t fraction_digits = out->size - start - 1;
    if (fraction_digits) {
        buffer_putc(out, '.');
        memmove(out->data + start + 2, out->data + start + 1, fraction_digits);
        out->data[start + 1] = '.';
    }
    buffer_printf(out, "e%+03d", value.exponent + (int)fraction_digits);
}

void python_number_print(buffer *out, number value) {
    double real = number_to_double(value), magnitude = fabs(real);

    if (value.type == NUMBER_INT64 || value.type == NUMBER_UINT64) {
        number_print(out, value);
    } else if (!isfinite(real)) {
        buffer_puts(out, isnan(real) ? "nan" : real > 0 ? "inf" : "-inf");
    } else if (real == 0) {
        buffer_puts(out, signbit(real) ? "-0.0" : "0.0");
    } else if (magnitude < SMALLEST_PLAIN || magnitude >= SMALLEST_TOO_LARGE) {
        print_scientific(out, real);
    } else {
        number_print(out, number_from_double(real));
        buffer_puts(out, real == floor(real) ? ".0" : "");
    }
}
