#include "base/text.h"

#include <ctype.h>
#include <strings.h>

enum { DELETE = 0x7f, FIRST_PRINTABLE_LATIN1 = 0xa0, LAST_CODE_POINT = 0x10ffff };

/* The length of the valid UTF-8 character that starts `bytes`, or 0 if there is none. */
static size_t decode_character(const uint8_t *bytes, size_t size, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;

    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > size)
        return 0;

    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }

    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > LAST_CODE_POINT || surrogate ? 0 : length;
}

static void put_hex(buffer *out, uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    const char spelled[] = {'\\', 'x', digits[byte >> 4], digits[byte & 15]};

    buffer_append(out, spelled, sizeof spelled);
}

size_t text_clean_prefix(span bytes) {
    size_t at = 0;

    while (at < bytes.size) {
        uint32_t code;
        size_t length = decode_character(bytes.data + at, bytes.size - at, &code);
        if (!length || !code)
            break;
        at += length;
    }
    return at;
}

void text_append_clean(buffer *out, span bytes) {
    while (bytes.size) {
        size_t size = text_clean_prefix(bytes);
        buffer_append(out, bytes.data, size);
        if (size == bytes.size)
            return;

        if (bytes.data[size])
            put_hex(out, bytes.data[size]);
        else
            buffer_puts(out, TEXT_NUL);
        bytes = span_after(bytes, size + 1);
    }
}

void text_append_shortened(buffer *out, span bytes, size_t max_bytes) {
    size_t size = bytes.size < max_bytes ? bytes.size : max_bytes;

    while (size && size < bytes.size && (bytes.data[size] & 0xc0) == 0x80)
        size--;
    text_append_clean(out, (span){bytes.data, size});
    if (size < bytes.size)
        buffer_puts(out, "\u2026");
}

size_t text_decode_character(span bytes, uint32_t *code) {
    return decode_character(bytes.data, bytes.size, code);
}

bool text_is_utf8(span bytes) {
    for (size_t at = 0, length; at < bytes.size; at += length) {
        uint32_t code;
        length = decode_character(bytes.data + at, bytes.size - at, &code);
        if (!length)
            return false;
    }
    return true;
}

char *text_clean(span bytes) {
    buffer out = {0};

    text_append_clean(&out, bytes);
    return buffer_take(&out);
}

void text_append_printable(buffer *out, const char *text) {
    span rest = span_of(text);

    while (rest.size) {
        uint32_t code;
        size_t length = decode_character(rest.data, rest.size, &code);
        if (span_starts_with(rest, span_of(TEXT_NUL))) {
            buffer_puts(out, "\\x00");
            length = strlen(TEXT_NUL);
        } else if (!length) {
            put_hex(out, rest.data[0]);
            length = 1;
        } else if (code < ' ' || (code >= DELETE && code < FIRST_PRINTABLE_LATIN1)) {
            put_hex(out, (uint8_t)code);
        } else {
            buffer_append(out, rest.data, length);
        }
        rest = span_after(rest, length);
    }
}

void text_append_with_nul(buffer *out, const char *text, span nul) {
    for (const char *found; (found = strstr(text, TEXT_NUL)); text = found + strlen(TEXT_NUL)) {
        buffer_append(out, text, (size_t)(found - text));
        buffer_append(out, nul.data, nul.size);
    }
    buffer_puts(out, text);
}

void text_append_url_escaped(buffer *out, const char *text) {
    buffer bytes = {0};

    text_append_with_nul(&bytes, text, (span){(const uint8_t *)"", 1});
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = (uint8_t)bytes.data[i];
        if (isalnum(byte) || (byte && strchr("-._~/", byte)))
            buffer_putc(out, (char)byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
    buffer_free(&bytes);
}

const char *text_find_ignoring_case(const char *text, const char *wanted) {
    size_t size = strlen(wanted);

    while (strncasecmp(text, wanted, size) != 0) {
        if (!*text++)
            return NULL;
    }
    return text;
}

char *text_take_part(char **rest, const char *separators) {
    char *part = *rest, *end = part ? strpbrk(part, separators) : NULL;

    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return part;
}
