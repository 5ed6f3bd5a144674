#include "formats/text/syntax.h"

const syntax *syntax_of_kind(syntax_kind kind) {
    static const syntax *const SYNTAXES[SYNTAX_COUNT] = {
        [SYNTAX_JSON_DOCUMENT] = &json_document_syntax,
        [SYNTAX_DELIMITED] = &delimited_syntax,
        [SYNTAX_JSON_LINES] = &json_lines_syntax,
        [SYNTAX_MLFLOW] = &mlflow_syntax,
        [SYNTAX_CONSOLE] = &console_syntax,
    };
    return SYNTAXES[kind];
}

bool syntax_take_line(span *text, span *line, bool *is_redrawn) {
    enum { BLOCK_BYTES = 512 }; /* so that a text with no LF is not searched to its end each time */
    const uint8_t *end = NULL;

    for (size_t from = 0; !end && from < text->size; from += BLOCK_BYTES) {
        const uint8_t *block = text->data + from;
        size_t size = text->size - from < BLOCK_BYTES ? text->size - from : BLOCK_BYTES;
        const uint8_t *feed = memchr(block, '\n', size);
        const uint8_t *carriage = memchr(block, '\r', feed ? (size_t)(feed - block) : size);
        end = carriage ? carriage : feed;
    }
    if (!end)
        return false;

    /* Python on Windows may write two CRs before the LF. */
    size_t size = (size_t)(end - text->data), next = size;
    while (next < text->size && text->data[next] == '\r')
        next++;
    if (next == text->size)
        return false;

    bool has_feed = text->data[next] == '\n';
    if (is_redrawn)
        *is_redrawn = !has_feed;
    *line = (span){text->data, size};
    *text = span_after(*text, next + has_feed);
    return true;
}
