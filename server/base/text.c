#include "base/text.h"

#include <ctype.h>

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

void text_append_clean(buffer *out, span bytes) {
    size_t copied = 0;

    for (size_t at = 0; at < bytes.size;) {
        uint32_t code;
        size_t length = decode_character(bytes.data + at, bytes.size - at, &code);
        if (length && code) {
            at += length;
            continue;
        }

        buffer_append(out, bytes.data + copied, at - copied);
        if (length)
            buffer_puts(out, TEXT_NUL);
        else
            buffer_printf(out, "\\x%02x", bytes.data[at]);
        copied = ++at;
    }
    if (copied < bytes.size)
        buffer_append(out, bytes.data + copied, bytes.size - copied);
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
            buffer_printf(out, "\\x%02x", rest.data[0]);
            length = 1;
        } else if (code < ' ' || (code >= DELETE && code < FIRST_PRINTABLE_LATIN1)) {
            buffer_printf(out, "\\x%02x", (unsigned)code);
        } else {
            buffer_append(out, rest.data, length);
        }
        rest = (span){rest.data + length, rest.size - length};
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
