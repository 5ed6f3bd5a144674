/* The smallest parts of a printed line: marks, counts and values. A function that takes one moves
 * the text past it, and leaves the text alone if it returns false.
 */
#ifndef FORMATS_TEXT_CONSOLE_LEX_H
#define FORMATS_TEXT_CONSOLE_LEX_H

#include "base/bytes.h"

/* Such as `100` or `100/ 5005`. */
typedef struct {
    bool is_given;
    double at;
    double total; /* or 0 */
} printed_count;

typedef enum {
    VALUE_NONE,
    VALUE_NUMBER,
    VALUE_UNUSABLE, /* such as `0:04:31` or `1.2M` */
    VALUE_GARBLED,  /* a fraction that runs into other text */
} value_kind;

typedef struct {
    value_kind kind;
    double real;
    size_t decimals;
    bool looks_measured; /* it has more digits than people give a setting */
    bool has_aside;
} printed_value;

/* The byte at that place, or NUL past the end. */
static inline uint8_t lex_peek(span text, size_t at) {
    return at < text.size ? text.data[at] : 0;
}

static inline bool lex_is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool lex_is_letter(uint8_t byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline bool lex_is_among(uint8_t byte, const char *marks) {
    while (*marks && (uint8_t)*marks != byte)
        marks++;
    return *marks;
}

static inline bool lex_mark(span *text, const char *marks) {
    if (!lex_is_among(lex_peek(*text, 0), marks))
        return false;
    *text = span_after(*text, 1);
    return true;
}

/* Returns how many it took. */
static inline size_t lex_marks(span *text, const char *marks) {
    size_t count = 0;

    while (lex_mark(text, marks))
        count++;
    return count;
}

static inline size_t lex_blanks(span *text) {
    return lex_marks(text, " \t");
}

static inline size_t lex_digits(span *text) {
    size_t count = 0;

    while (lex_is_digit(lex_peek(*text, count)))
        count++;
    *text = span_after(*text, count);
    return count;
}

static inline bool lex_text(span *text, const char *wanted) {
    if (!span_starts_with(*text, span_of(wanted)))
        return false;
    *text = span_after(*text, strlen(wanted));
    return true;
}

static inline bool lex_ends_with(span text, const char *end) {
    size_t size = strlen(end);
    return text.size >= size && span_equal(span_after(text, text.size - size), span_of(end));
}

/* What has been taken between two states of one text. */
static inline span lex_between(span before, span after) {
    return (span){before.data, before.size - after.size};
}

/* Digits, which may have commas between thousands. */
bool lex_whole(span *text, double *whole);

bool lex_count(span *text, printed_count *count);

/* Takes a number with what belongs to it: `35.7ms`, `2,280`, `tensor(0.5)`, `2.1 (2.3)`. */
bool lex_value(span *text, printed_value *value);

#endif
