#include "formats/text/encoding.h"

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_MASK = 0xfc00,
    REPLACEMENT = 0xfffd
};

text_encoding encoding_of(span head, size_t *mark_size) {
    const uint8_t *at = head.data;
    bool is_little = span_starts_with(head, span_of("\xff\xfe"));
    bool is_big = span_starts_with(head, span_of("\xfe\xff"));

    *mark_size = is_little || is_big ? 2 : span_starts_with(head, span_of("\xef\xbb\xbf")) ? 3 : 0;
    if (is_little || (head.size >= ENCODING_HEAD_BYTES && at[0] && !at[1] && at[2] && !at[3]))
        return ENCODING_UTF16_LE;
    return is_big || (head.size >= ENCODING_HEAD_BYTES && !at[0] && at[1] && !at[2] && at[3])
               ? ENCODING_UTF16_BE
               : ENCODING_UTF8;
}

static uint32_t unit_at(text_encoding encoding, const uint8_t *at) {
    return encoding == ENCODING_UTF16_LE ? (uint32_t)(at[0] | at[1] << 8)
                                         : (uint32_t)(at[0] << 8 | at[1]);
}

static void put_character(buffer *out, uint32_t code) {
    static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    buffer_putc(out, (char)(LEADS[more] | code >> 6 * more));
    while (more--)
        buffer_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

span encoding_decode(text_encoding encoding, span bytes, buffer *room) {
    if (encoding == ENCODING_UTF8)
        return bytes;

    room->size = 0;
    for (; bytes.size >= 2; bytes = span_after(bytes, 2)) {
        uint32_t code = unit_at(encoding, bytes.data);
        bool is_high = (code & SURROGATE_MASK) == HIGH_SURROGATE;
        if (is_high && bytes.size < 4)
            break;

        uint32_t next = is_high ? unit_at(encoding, bytes.data + 2) : 0;
        if ((next & SURROGATE_MASK) == LOW_SURROGATE) {
            code = 0x10000 + ((code - HIGH_SURROGATE) << 10) + (next - LOW_SURROGATE);
            bytes = span_after(bytes, 2);
        } else if (is_high || (code & SURROGATE_MASK) == LOW_SURROGATE) {
            code = REPLACEMENT;
        }
        put_character(room, code);
    }
    buffer_text(room); /* so that even an empty text lies somewhere */
    return buffer_span(room);
}

size_t encoding_size_in_file(text_encoding encoding, span decoded) {
    size_t size = 0;
    if (encoding == ENCODING_UTF8)
        return decoded.size;

    for (size_t i = 0; i < decoded.size; i++)
        size += decoded.data[i] >= 0xf0 ? 4 : (decoded.data[i] & 0xc0) == 0x80 ? 0 : 2;
    return size;
}
