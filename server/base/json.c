#include "base/json.h"

#include <math.h>

#include "base/text.h"

static void put_escape(buffer *out, uint8_t byte) {
    static const char plain[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *found = byte ? strchr(plain, byte) : NULL;

    if (found)
        buffer_append(out, (char[]){'\\', letters[found - plain]}, 2);
    else
        buffer_printf(out, "\\u%04x", byte);
}

/* The size of the character at the start if it needs an escape, and otherwise 0. JSON allows DEL
 * and the C1 controls as they are, but a terminal would obey them.
 */
static size_t escaped_size(span clean, uint8_t *code) {
    enum { DELETE = 0x7f, C1_LEAD = 0xc2, C1_END = 0xa0 };
    uint8_t first = clean.data[0];

    *code = first;
    if (first < ' ' || first == '"' || first == '\\' || first == DELETE)
        return 1;
    if (first < (uint8_t)TEXT_NUL[0] || clean.size < 2)
        return 0;

    *code = first == C1_LEAD ? clean.data[1] : 0;
    return (first == C1_LEAD && *code < C1_END) || span_starts_with(clean, span_of(TEXT_NUL)) ? 2
                                                                                              : 0;
}

static void put_escaped(buffer *out, span clean) {
    size_t copied = 0;

    for (size_t at = 0; at < clean.size;) {
        uint8_t code;
        size_t size = escaped_size(span_after(clean, at), &code);
        if (size) {
            buffer_append(out, clean.data + copied, at - copied);
            put_escape(out, code);
            copied = at + size;
        }
        at += size ? size : 1;
    }
    buffer_append(out, clean.data + copied, clean.size - copied);
}

static void put_string(buffer *out, const char *text) {
    buffer_putc(out, '"');
    put_escaped(out, span_of(text));
    buffer_putc(out, '"');
}

buffer *json_begin_value(json *to, const char *key) {
    if (to->needs_comma)
        buffer_putc(to->out, ',');
    if (key) {
        put_string(to->out, key);
        buffer_putc(to->out, ':');
    }
    to->needs_comma = true;
    return to->out;
}

static void open_with(json *to, const char *key, char bracket) {
    buffer_putc(json_begin_value(to, key), bracket);
    to->needs_comma = false;
}

static void close_with(json *to, char bracket) {
    buffer_putc(to->out, bracket);
    to->needs_comma = true;
}

void json_open_object(json *to, const char *key) {
    open_with(to, key, '{');
}

void json_close_object(json *to) {
    close_with(to, '}');
}

void json_open_array(json *to, const char *key) {
    open_with(to, key, '[');
}

void json_close_array(json *to) {
    close_with(to, ']');
}

void json_add_null(json *to, const char *key) {
    buffer_puts(json_begin_value(to, key), "null");
}

void json_add_bool(json *to, const char *key, bool flag) {
    buffer_puts(json_begin_value(to, key), flag ? "true" : "false");
}

void json_add_text(json *to, const char *key, const char *text) {
    if (text)
        put_string(json_begin_value(to, key), text);
    else
        json_add_null(to, key);
}

void json_add_count(json *to, const char *key, uint64_t count) {
    number_print(json_begin_value(to, key), (number){count, NUMBER_UINT64});
}

void json_add_step(json *to, const char *key, int64_t step) {
    number_print(json_begin_value(to, key), number_from_int(step));
}

void json_put_number(buffer *out, number value) {
    bool is_quoted = !isfinite(number_to_double(value));

    if (is_quoted)
        buffer_putc(out, '"');
    number_print(out, value);
    if (is_quoted)
        buffer_putc(out, '"');
}

void json_add_number(json *to, const char *key, number value) {
    json_put_number(json_begin_value(to, key), value);
}

void json_add_optional(json *to, const char *key, bool is_known, number value) {
    if (is_known)
        json_add_number(to, key, value);
    else
        json_add_null(to, key);
}

void json_add_figure(json *to, const char *key, double figure) {
    json_add_optional(to, key, !isnan(figure), number_from_double(figure));
}

/* Cleans as it goes, since a logged text may be too large to copy. */
void json_put_unclean(buffer *out, span bytes) {
    buffer cleaned = {0};

    while (bytes.size && !out->has_failed) {
        size_t size = text_clean_prefix(bytes);
        put_escaped(out, (span){bytes.data, size});
        if (size == bytes.size)
            break;

        cleaned.size = 0;
        text_append_clean(&cleaned, (span){bytes.data + size, 1});
        put_escaped(out, buffer_span(&cleaned));
        bytes = span_after(bytes, size + 1);
    }
    buffer_free(&cleaned);
}

void json_add_lines(json *to, const char *key, const span *lines, size_t count) {
    buffer *out = json_begin_value(to, key);

    buffer_putc(out, '"');
    for (size_t i = 0; i < count; i++) {
        buffer_puts(out, i ? "\\n" : "");
        json_put_unclean(out, lines[i]);
    }
    buffer_putc(out, '"');
}
