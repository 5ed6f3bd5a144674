#include "formats/text/splitter.h"

#include "formats/text/syntax.h"

/* A quote that has not closed by then was only a character. */
enum { MAX_QUOTED_BYTES = 1 << 16 };

static bool is_blank(uint8_t byte, uint8_t delimiter) {
    return byte == ' ' || (byte == '\t' && delimiter != '\t');
}

static bool ends_cell(uint8_t byte, uint8_t delimiter) {
    return byte == delimiter || byte == '\n' || byte == '\r' || (delimiter == ' ' && byte == '\t');
}

static void skip_blanks(span *text, uint8_t delimiter) {
    while (text->size && is_blank(text->data[0], delimiter))
        *text = span_after(*text, 1);
}

/* The place of the quote that closes the text's first, or 0 if none does. SIZE_MAX means that only
 * more text can tell.
 */
static size_t find_closing_quote(span text, uint8_t delimiter) {
    for (size_t i = 1; i < MAX_QUOTED_BYTES; i++) {
        if (i + 1 >= text.size)
            return SIZE_MAX;
        if (text.data[i] == '"' && text.data[i + 1] != '"')
            return ends_cell(text.data[i + 1], delimiter) || text.data[i + 1] == ' ' ? i : 0;
        i += text.data[i] == '"';
    }
    return 0;
}

/* `unquoted` has room for the whole line, so that it does not move under the cells. */
static void undouble_quotes(splitter *made, size_t line_size) {
    made->unquoted.size = 0;
    for (span *cell = made->cells.items; cell < made->cells.items + made->cells.count; cell++) {
        if (!cell->size || !memchr(cell->data, '"', cell->size))
            continue;

        char *copy = buffer_reserve(&made->unquoted, line_size - made->unquoted.size);
        size_t size = 0;
        for (size_t i = 0; i < cell->size; i++) {
            copy[size++] = (char)cell->data[i];
            i += cell->data[i] == '"' && i + 1 < cell->size && cell->data[i + 1] == '"';
        }
        made->unquoted.size += size;
        *cell = (span){(const uint8_t *)copy, size};
    }
}

static bool take_cell(splitter *made, span *text, uint8_t delimiter) {
    size_t closing = text->size && text->data[0] == '"' ? find_closing_quote(*text, delimiter) : 0;
    size_t size = closing;
    if (closing == SIZE_MAX)
        return false;

    while (size < text->size && !ends_cell(text->data[size], delimiter))
        size++;

    span cell = span_trim((span){text->data, size});
    if (closing && cell.size == closing + 1)
        cell = span_trim((span){text->data + 1, closing - 1});
    for (size_t i = 0; i < closing; i++)
        made->inner_lines += text->data[i] == '\n';
    *list_add(&made->cells) = cell;
    *text = span_after(*text, size);
    return text->size > 0;
}

bool splitter_take(splitter *made, span *text, uint8_t delimiter) {
    span rest = *text, nothing;

    made->cells.count = made->inner_lines = 0;
    for (;; rest = span_after(rest, delimiter != ' ')) {
        skip_blanks(&rest, delimiter);
        if (!take_cell(made, &rest, delimiter))
            return false;
        if (delimiter == ' ')
            skip_blanks(&rest, delimiter);
        if (!rest.size || rest.data[0] == '\n' || rest.data[0] == '\r')
            break;
    }
    if (!syntax_take_line(&rest, &nothing, NULL))
        return false;

    undouble_quotes(made, text->size - rest.size);
    *text = rest;
    return true;
}

void splitter_free(splitter *unwanted) {
    list_free(&unwanted->cells);
    buffer_free(&unwanted->unquoted);
}
