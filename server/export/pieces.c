#include "export/pieces.h"

#include "base/gzip.h"

/* Three bytes make four digits of six bits. */
static void put_base64(buffer *out, span bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t left = bytes.size - at;
        uint32_t group = 0;
        char *quad = buffer_reserve(out, 4);

        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < left ? bytes.data[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            quad[i] = (char)(i <= left ? digits[group >> (18 - 6 * i) & 63] : '=');
        out->size += 4;
    }
}

/* With a content type, the element holds a data URL. */
static void write_element(output *out, const char *kind, size_t index, const char *content_type,
                          span bytes) {
    buffer element = FALLIBLE_BUFFER;

    buffer_printf(&element, "<script type=\"text/plain\" id=\"%s-%zu\">", kind, index);
    if (content_type)
        buffer_printf(&element, "data:%s;base64,", content_type);
    put_base64(&element, bytes);
    buffer_puts(&element, "</script>\n");

    output_write_buffer(out, &element);
    buffer_free(&element);
}

void pieces_write_json(output *out, const char *kind, size_t index, const buffer *text) {
    gzip *compressor = gzip_new();
    buffer packed = FALLIBLE_BUFFER;

    if (compressor)
        gzip_add(compressor, buffer_span(text), true, &packed);
    if (!compressor || text->has_failed || packed.has_failed)
        output_fail(out, "out of memory");
    else
        write_element(out, kind, index, NULL, buffer_span(&packed));
    gzip_free(compressor);
    buffer_free(&packed);
}

void pieces_write_file(output *out, size_t index, const reply *file) {
    if (file->status == STATUS_OK)
        write_element(out, "file", index, file->content_type, buffer_span(&file->body));
    else
        write_element(out, "file", index, NULL, span_of(""));
}
