#include "record/json_line.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"

enum { MAX_WORD = 16, SHOWN_BYTES = 24 };

/* cJSON takes 80 bytes for each, out of the training's own memory. */
enum { MAX_ITEMS = 2000000 };

/* As Python, R, Julia and C spell them. */
static bool parse_nonfinite(span word, double *real) {
    char text[MAX_WORD] = "";
    if (word.size >= sizeof text)
        return false;

    memcpy(text, word.data, word.size);
    const char *name = text + (text[0] == '+' || text[0] == '-');
    bool is_nan = strcasecmp(name, "nan") == 0;
    *real = is_nan ? NAN : text[0] == '-' ? -INFINITY : INFINITY;
    return is_nan || strcasecmp(name, "inf") == 0 || strcasecmp(name, "infinity") == 0;
}

/* Whether it is an integer of 2^53 or more, which a double may not hold. */
static bool is_long_integer(span word) {
    span digits = span_after(word, word.data[0] == '-'), limit = span_of("9007199254740992");

    for (size_t i = 0; i < digits.size; i++) {
        if (!isdigit(digits.data[i]))
            return false;
    }
    return digits.size == limit.size ? memcmp(digits.data, limit.data, limit.size) >= 0
                                     : digits.size > limit.size;
}

/* cJSON 1.7.17 reads only this much of a number, and printf's "%f" of 3e57 is longer. */
static bool is_long_number(span word) {
    enum { MAX_CJSON_DIGITS = 63 };
    if (word.size <= MAX_CJSON_DIGITS)
        return false;

    char *text = text_clean(word);
    double ignored;
    bool is_number = number_parse_double(text, &ignored);
    free(text);
    return is_number;
}

/* Copies the string that `rest` starts with, and returns what follows it. */
static span copy_string(buffer *out, span rest) {
    span escaped_nul = span_of("\\u0000");

    buffer_putc(out, '"');
    for (rest = span_after(rest, 1); rest.size;) {
        uint8_t first = rest.data[0];
        size_t size = first == '\\' && rest.size > 1 ? 2 : 1;
        if (first == '\\' && span_starts_with(rest, escaped_nul)) {
            size = escaped_nul.size;
            buffer_puts(out, TEXT_NUL);
        } else {
            buffer_append(out, rest.data, size);
        }
        rest = span_after(rest, size);
        if (first == '"')
            break;
    }
    return rest;
}

static span copy_word(buffer *out, span rest) {
    span word = {rest.data, 0};
    double ignored;

    while (word.size < rest.size && rest.data[word.size] &&
           (isalnum(rest.data[word.size]) || strchr("+-.", rest.data[word.size])))
        word.size++;
    bool is_quoted = word.size && (parse_nonfinite(word, &ignored) || is_long_integer(word) ||
                                   is_long_number(word));
    word.size += !word.size;

    buffer_puts(out, is_quoted ? "\"" : "");
    buffer_append(out, word.data, word.size);
    buffer_puts(out, is_quoted ? "\"" : "");
    return span_after(rest, word.size);
}

static void explain_failure(buffer *problem, span text, const char *failed_at) {
    if (!failed_at || !*failed_at) {
        buffer_puts(problem, text.data[text.size - 1] == '}'
                                 ? "this is not JSON: a comma is left over, or a brace is missing"
                                 : "the JSON is cut short; each object must be on one line");
        return;
    }

    buffer_puts(problem, "this is not JSON, near `");
    text_append_clean(problem, (span){(const uint8_t *)failed_at, strnlen(failed_at, SHOWN_BYTES)});
    buffer_putc(problem, '`');
}

cJSON *json_line_parse(span line, buffer *problem) {
    span byte_order_mark = span_of("\xef\xbb\xbf");
    buffer text = {0};
    const char *failed_at = NULL;

    /* Files that were joined have the mark on more lines than the first. */
    if (span_starts_with(line, byte_order_mark))
        line = span_after(line, byte_order_mark.size);
    while (line.size && isspace(line.data[0]))
        line = span_after(line, 1);
    if (!line.size)
        return NULL;
    if (memchr(line.data, '\0', line.size)) {
        buffer_puts(problem, "this is not text: it holds a NUL byte");
        return NULL;
    }

    size_t commas = 0;
    while (line.size) {
        commas += line.data[0] == ',';
        line = line.data[0] == '"' ? copy_string(&text, line) : copy_word(&text, line);
    }

    cJSON *tree =
        commas < MAX_ITEMS ? cJSON_ParseWithOpts(buffer_text(&text), &failed_at, true) : NULL;
    if (commas >= MAX_ITEMS)
        buffer_printf(problem, "it has over %d values; send large arrays with \"_npy\"", MAX_ITEMS);
    else if (!tree)
        explain_failure(problem, buffer_span(&text), failed_at);
    buffer_free(&text);
    return tree;
}

/* A quoted number may have been padded to a width. */
static char *trimmed(const char *text) {
    buffer copy = {0};

    buffer_puts(&copy, text + strspn(text, " \t"));
    while (copy.size && isspace((uint8_t)copy.data[copy.size - 1]))
        copy.size--;
    return buffer_take(&copy);
}

bool json_line_real(const cJSON *item, double *real) {
    if (!cJSON_IsString(item)) {
        *real = cJSON_IsNumber(item) ? item->valuedouble : cJSON_IsTrue(item);
        return cJSON_IsNumber(item) || cJSON_IsBool(item);
    }

    char *text = trimmed(item->valuestring);
    bool is_real = parse_nonfinite(span_of(text), real) || number_parse_double(text, real);
    free(text);
    return is_real;
}

bool json_line_integer(const cJSON *item, int64_t *integer) {
    double real;

    if (cJSON_IsString(item) && number_parse_int(item->valuestring, integer))
        return true;
    if (cJSON_IsBool(item) || !json_line_real(item, &real) || real != floor(real) ||
        fabs(real) >= 0x1p63)
        return false;
    *integer = (int64_t)real;
    return true;
}
