#include "formats/text/console_lex.h"

#include <math.h>

#include "base/memory.h"
#include "base/real.h"

enum { MAX_WHOLE_DIGITS = 15, MAX_ASIDE_BYTES = 96 };

/* Units that a writer keeps to. Those such as `K` and `h` come and go with the number's size. */
static const char *const UNITS[] = {"%",    "s",   "ms",      "us",       "sec",    "secs",  "MB",
                                    "GB",   "MiB", "GiB",     "G",        "dB",     "x",     "it/s",
                                    "s/it", "/s",  "ms/step", "ms/batch", "s/step", "s/iter"};

static const char *const WRAPPERS[] = {"tensor(", "tf.Tensor(",  "array(",
                                       "Array(",  "np.float32(", "np.float64("};

static bool starts_with_thousands(span text) {
    return lex_mark(&text, ",") && lex_digits(&text) == 3;
}

bool lex_whole(span *text, double *whole) {
    span rest = *text;
    size_t digits = lex_digits(&rest);
    bool may_have_groups = digits <= 3 && lex_peek(*text, 0) != '0';

    while (digits && may_have_groups && digits <= MAX_WHOLE_DIGITS && starts_with_thousands(rest)) {
        rest = span_after(rest, strlen(",000"));
        digits += 3;
    }
    if (!digits || digits > MAX_WHOLE_DIGITS)
        return false;

    for (*whole = 0; text->size > rest.size; *text = span_after(*text, 1))
        *whole = text->data[0] == ',' ? *whole : *whole * 10 + (text->data[0] - '0');
    return true;
}

/* As in a version, a date or a time of day. */
static bool has_more_digits(span rest) {
    return lex_is_among(lex_peek(rest, 0), ".:-/") && lex_is_digit(lex_peek(rest, 1));
}

bool lex_count(span *text, printed_count *count) {
    printed_count found = {.is_given = true};
    span rest = *text;
    if (!lex_whole(&rest, &found.at))
        return false;

    span ahead = rest;
    lex_blanks(&ahead);
    if (lex_mark(&ahead, "/") || lex_text(&ahead, "of ")) {
        lex_blanks(&ahead);
        rest = lex_whole(&ahead, &found.total) ? ahead : rest;
    }

    uint8_t next = lex_peek(rest, 0);
    if (has_more_digits(rest) || lex_is_letter(next) || lex_is_among(next, "%_"))
        return false;
    *count = found;
    *text = rest;
    return true;
}

/* Takes the rest of a bracket that is open. */
static bool close_bracket(span *text) {
    for (size_t i = 0, depth = 1; i < text->size && i < MAX_ASIDE_BYTES; i++) {
        depth += text->data[i] == '(';
        depth -= text->data[i] == ')';
        if (!depth) {
            *text = span_after(*text, i + 1);
            return true;
        }
    }
    return false;
}

static void weigh_digits(span number, printed_value *value) {
    size_t significant = 0;
    bool is_past_point = false;

    for (size_t i = 0; i < number.size && !lex_is_letter(number.data[i]); i++) {
        uint8_t byte = number.data[i];
        is_past_point |= byte == '.';
        significant += lex_is_digit(byte) && (significant || byte != '0');
        value->decimals += lex_is_digit(byte) && is_past_point;
    }
    value->looks_measured =
        (value->decimals >= 3 && significant >= 3) || (value->decimals >= 2 && significant >= 4);
}

static bool take_number(span *text, printed_value *value) {
    size_t size = real_scan(*text, &value->real);
    if (!size)
        return false;

    span grouped = *text;
    bool is_word = lex_is_letter(text->data[size - 1]);
    uint8_t next = lex_peek(*text, size);
    if (is_word && (lex_is_letter(next) || lex_is_digit(next) || lex_is_among(next, "_-/")))
        return false;

    double whole, fraction = 0;
    if (next == ',' && lex_whole(&grouped, &whole) && text->size - grouped.size > size) {
        size_t more = lex_peek(grouped, 0) == '.' ? real_scan(grouped, &fraction) : 0;
        value->real = whole + fraction;
        *text = span_after(grouped, more);
        return true;
    }
    weigh_digits((span){text->data, size}, value);
    *text = span_after(*text, size);
    return true;
}

static span take_unit(span *text) {
    span start = *text;

    if (!lex_mark(text, "%")) {
        while (lex_is_letter(lex_peek(*text, 0)) ||
               (lex_peek(*text, 0) == '/' && lex_is_letter(lex_peek(*text, 1))))
            *text = span_after(*text, 1);
    }
    return lex_between(start, *text);
}

static bool is_unit(span unit) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (span_equal(unit, span_of(UNITS[i])))
            return true;
    }
    return false;
}

/* `9800/10000 (98%)` and `2474/10042=0.2464` state their result. */
static bool take_ratio(span *text, printed_value *value) {
    printed_value result = {.kind = VALUE_NUMBER};
    span rest = *text;
    if (!lex_mark(&rest, "/") || !lex_digits(&rest))
        return false;

    lex_blanks(&rest);
    bool is_aside = lex_mark(&rest, "(");
    if (!is_aside && !lex_mark(&rest, "="))
        return false;

    lex_blanks(&rest);
    if (!take_number(&rest, &result) || (is_aside && !lex_text(&rest, "%)")))
        return false;
    *value = result;
    *text = rest;
    return true;
}

static value_kind take_ending(span *text, printed_value *value) {
    if (!value->decimals && take_ratio(text, value))
        return VALUE_NUMBER;

    span unit = take_unit(text);
    uint8_t next = lex_peek(*text, 0);
    bool has_digit_after = lex_is_digit(lex_peek(*text, 1));
    bool runs_on = has_more_digits(*text) || lex_is_digit(next) || next == '_' ||
                   (next == ',' && has_digit_after);

    if (!runs_on && (!unit.size || is_unit(unit))) {
        value->looks_measured |= value->decimals && lex_peek(unit, 0) == '%';
        return VALUE_NUMBER;
    }

    bool is_garbled = unit.size > 3 || (!unit.size && next == '.');
    lex_marks(text, "0123456789.:-/_");
    take_unit(text);
    return is_garbled && value->decimals ? VALUE_GARBLED : VALUE_UNUSABLE;
}

/* Such as a running mean after the value. */
static bool take_aside(span *text) {
    span rest = *text;

    lex_blanks(&rest);
    if (!lex_mark(&rest, "("))
        return false;

    double real;
    lex_blanks(&rest);
    if (!(real_scan(rest, &real) || lex_text(&rest, "avg") || lex_text(&rest, "Avg")) ||
        !close_bracket(&rest))
        return false;
    *text = rest;
    return true;
}

static bool take_wrapper(span *text) {
    for (size_t i = 0; i < COUNT_OF(WRAPPERS); i++) {
        if (lex_text(text, WRAPPERS[i]))
            return true;
    }
    return false;
}

bool lex_value(span *text, printed_value *value) {
    printed_value found = {.kind = VALUE_NUMBER};
    span rest = *text;
    bool is_wrapped = lex_is_letter(lex_peek(rest, 0)) && take_wrapper(&rest);
    bool is_listed = lex_mark(&rest, "[");

    if (is_listed)
        lex_blanks(&rest);
    if (!take_number(&rest, &found) || (is_listed && !lex_mark(&rest, "]")) ||
        (is_wrapped && !close_bracket(&rest)))
        return false;

    if (!is_wrapped && !is_listed)
        found.kind = take_ending(&rest, &found);
    found.has_aside = take_aside(&rest);
    *value = found;
    *text = rest;
    return true;
}
