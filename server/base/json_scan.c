#include "base/json_scan.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/real.h"

enum {
    UNIT_BYTES = 6, /* of \uXXXX */
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10,
};

static inline bool is_blank(uint8_t byte) {
    return byte && byte <= ' ';
}

static inline bool is_in_word(uint8_t byte) {
    return (unsigned)((byte | 0x20) - 'a') < 26 || (unsigned)(byte - '0') < 10 || byte == '.' ||
           byte == '-' || byte == '+';
}

static inline bool is_in_array(const json_scanner *scanner) {
    unsigned level = scanner->depth - 1;

    return scanner->depth && scanner->array_bits[level / 8] >> level % 8 & 1;
}

/* Passes over blanks, and over the comma or colon that is due. */
static inline void skip_to_token(json_scanner *scanner, span *text) {
    size_t at = 0;

    for (; at < text->size; at++) {
        uint8_t byte = text->data[at];
        if (is_blank(byte))
            scanner->line_feeds += byte == '\n';
        else if (byte == ':' && scanner->expects == EXPECT_COLON)
            scanner->expects = EXPECT_VALUE;
        else if (byte == ',' && scanner->expects == EXPECT_COMMA && scanner->depth)
            scanner->expects = is_in_array(scanner) ? EXPECT_ITEM : EXPECT_KEY;
        else
            break;
    }
    *text = span_after(*text, at);
}

static json_token scan_string(span text, json_kind kind) {
    json_token token = {.kind = JSON_INCOMPLETE};
    bool is_escaped = false;

    for (size_t at = 1; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (byte == '\n' || byte == '\r')
            return (json_token){.kind = JSON_WRONG};
        if (byte == '"' && !is_escaped) {
            token.kind = kind;
            token.text = (span){text.data + 1, at - 1};
            break;
        }
        is_escaped = byte == '\\' && !is_escaped;
        token.has_escapes |= is_escaped;
    }
    return token;
}

static json_token scan_word(span text) {
    static const char *const WORDS[] = {"true", "false", "null"};
    json_token token = {.kind = JSON_WRONG};
    size_t number_size = real_scan(text, &token.number), size = number_size;

    while (size < text.size && is_in_word(text.data[size]))
        size++;
    token.text = (span){text.data, size};
    if (size == text.size)
        token.kind = JSON_INCOMPLETE;
    else if (size && size == number_size)
        token.kind = JSON_NUMBER;

    for (size_t i = 0; i < COUNT_OF(WORDS) && token.kind == JSON_WRONG; i++) {
        if (span_equal(token.text, span_of(WORDS[i])))
            token.kind = (json_kind)(JSON_TRUE + i);
    }
    return token;
}

static json_kind open_level(json_scanner *scanner, bool is_array) {
    if (scanner->depth == JSON_MAX_DEPTH)
        return JSON_TOO_DEEP;

    uint8_t *bits = &scanner->array_bits[scanner->depth / 8];
    unsigned bit = 1U << scanner->depth % 8;
    *bits = (uint8_t)(is_array ? *bits | bit : *bits & ~bit);
    scanner->depth++;
    scanner->expects = is_array ? EXPECT_ITEM : EXPECT_KEY;
    return is_array ? JSON_ARRAY : JSON_OBJECT;
}

static json_kind close_level(json_scanner *scanner, bool is_array) {
    if (!scanner->depth || is_array != is_in_array(scanner) || scanner->expects == EXPECT_VALUE ||
        scanner->expects == EXPECT_COLON)
        return JSON_WRONG;

    scanner->depth--;
    scanner->expects = EXPECT_COMMA;
    return JSON_CLOSE;
}

static json_token scan_token(json_scanner *scanner, span text) {
    uint8_t first = text.data[0];
    bool is_key = scanner->expects == EXPECT_KEY && first == '"';
    json_token token = {.kind = JSON_WRONG, .text = {text.data, 1}};

    if (first == '}' || first == ']') {
        token.kind = close_level(scanner, first == ']');
    } else if (!is_key && scanner->expects > EXPECT_ITEM) {
        return token;
    } else if (first == '{' || first == '[') {
        token.kind = open_level(scanner, first == '[');
    } else {
        token = first == '"' ? scan_string(text, is_key ? JSON_KEY : JSON_STRING) : scan_word(text);
        if (!json_has_failed(token.kind))
            scanner->expects = is_key ? EXPECT_COLON : EXPECT_COMMA;
    }
    return token;
}

json_token json_scan(json_scanner *scanner, span *text) {
    if (text->size)
        skip_to_token(scanner, text);
    if (!text->size)
        return (json_token){.kind = JSON_INCOMPLETE};

    json_token token = scan_token(scanner, *text);
    size_t quotes = token.kind == JSON_KEY || token.kind == JSON_STRING ? 2 : 0;
    if (!json_has_failed(token.kind))
        *text = span_after(*text, token.text.size + quotes);
    return token;
}

json_token json_scan_value(span *text) {
    json_scanner scanner = {0};
    json_token first = json_scan(&scanner, text);

    while (scanner.depth) {
        json_token next = json_scan(&scanner, text);
        if (json_has_failed(next.kind))
            return next;
    }
    return first;
}

/* Takes a \uXXXX off the text. */
static bool take_unit(span *text, uint32_t *unit) {
    if (text->size < UNIT_BYTES || !span_starts_with(*text, span_of("\\u")))
        return false;

    *unit = 0;
    for (size_t i = 2; i < UNIT_BYTES; i++) {
        uint8_t digit = text->data[i];
        if (!isxdigit(digit))
            return false;
        *unit = *unit * 16 + (uint32_t)(isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10);
    }
    *text = span_after(*text, UNIT_BYTES);
    return true;
}

static bool is_surrogate(uint32_t unit, uint32_t first) {
    return unit >> SURROGATE_BITS == first >> SURROGATE_BITS;
}

/* Takes the unit's other half off the text, if it needs one. */
static uint32_t complete_unit(uint32_t unit, span *text) {
    span rest = *text;
    uint32_t low;

    if (!is_surrogate(unit, HIGH_SURROGATE) || !take_unit(&rest, &low) ||
        !is_surrogate(low, LOW_SURROGATE))
        return unit;

    *text = rest;
    return 0x10000 + ((unit - HIGH_SURROGATE) << SURROGATE_BITS) + (low - LOW_SURROGATE);
}

static void put_utf8(buffer *out, uint32_t code) {
    static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    buffer_putc(out, (char)(LEADS[more] | code >> 6 * more));
    while (more--)
        buffer_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* The text starts with a backslash. Returns what follows the escape. */
static span put_escape(buffer *out, span text) {
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    const char *letter = text.size > 1 && text.data[1] ? strchr(LETTERS, text.data[1]) : NULL;
    uint32_t unit;

    if (take_unit(&text, &unit)) {
        put_utf8(out, complete_unit(unit, &text));
        return text;
    }
    buffer_append(out, letter ? &MEANINGS[letter - LETTERS] : "\\", 1);
    return span_after(text, letter ? 2 : 1);
}

void json_unescape(buffer *out, const json_token *token) {
    for (span rest = token->text; rest.size;) {
        const uint8_t *escape = token->has_escapes ? memchr(rest.data, '\\', rest.size) : NULL;
        size_t plain = escape ? (size_t)(escape - rest.data) : rest.size;

        buffer_append(out, rest.data, plain);
        rest = span_after(rest, plain);
        if (escape)
            rest = put_escape(out, rest);
    }
}

span json_string(const json_token *token, buffer *scratch) {
    if (!token->has_escapes)
        return token->text;

    scratch->size = 0;
    json_unescape(scratch, token);
    return buffer_span(scratch);
}

span json_skip_blanks(span text) {
    while (text.size && is_blank(text.data[0]))
        text = span_after(text, 1);
    return text;
}

span json_skip_line_start(span line) {
    span mark = span_of("\xef\xbb\xbf");

    line = json_skip_blanks(line);
    while (span_starts_with(line, mark))
        line = json_skip_blanks(span_after(line, mark.size));
    return line;
}
