/* The input is taken as the bits of a number of each type, and also as the text of one. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/python_number.h"
#include "base/shortest.h"
#include "support.h"

static bool reads_back(const char *text, number value) {
    switch (value.type) {
    case NUMBER_FLOAT32:
        return number_from_float(strtof(text, NULL)).bits == value.bits;
    case NUMBER_FLOAT64:
        return number_from_double(strtod(text, NULL)).bits == value.bits;
    case NUMBER_INT64:
        return strtoll(text, NULL, 10) == (int64_t)value.bits;
    default:
        return strtoull(text, NULL, 10) == value.bits;
    }
}

static bool has_a_shorter_text(number value) {
    double real = number_to_double(value);
    decimal ours =
        value.type == NUMBER_FLOAT32 ? shortest_float((float)real) : shortest_double(real);
    int digits = snprintf(NULL, 0, "%llu", (unsigned long long)ours.digits);
    char shorter[40];

    return digits > 1 && snprintf(shorter, sizeof shorter, "%.*e", digits - 2, real) > 0 &&
           reads_back(shorter, value);
}

static void check_printing(number value) {
    double real = number_to_double(value);
    buffer text = {0};

    number_print(&text, value);
    require(json_is_valid(buffer_span(&text)) == (bool)isfinite(real));
    require(isnan(real) || reads_back(buffer_text(&text), value));

    number widened = value.type == NUMBER_FLOAT32 ? number_from_double(real) : value;
    text.size = 0;
    python_number_print(&text, value);
    require(isnan(real) || reads_back(buffer_text(&text), widened));

    if (value.type <= NUMBER_FLOAT64 && isfinite(real) && real != 0)
        require(!has_a_shorter_text(value));
    buffer_free(&text);
}

static void check_parsing(const char *text) {
    int64_t integer;
    double real;
    bool is_real = number_parse_double(text, &real);

    require(!is_real || !isnan(real));
    if (is_real)
        check_printing(number_from_double(real));
    if (number_parse_int(text, &integer)) {
        require(is_real && real == (double)integer);
        check_printing(number_from_int(integer));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t bits = take_word(&(span){data, size}, sizeof bits);
    char *text = text_of((span){data, size});

    for (number_type type = NUMBER_FLOAT32; type <= NUMBER_UINT64; type++)
        check_printing((number){type == NUMBER_FLOAT32 ? (uint32_t)bits : bits, type});
    check_parsing(text);
    free(text);
    return 0;
}
