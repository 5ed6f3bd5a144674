#include "base/plain_text.h"

enum { BELL = 7, ESCAPE = 0x1b, DELETE = 0x7f };

typedef struct {
    buffer *out;
    size_t line_start;
    bool is_redrawn; /* the next character begins its line again */
} page;

/* Such as a window's title or a link. One that is never ended takes the rest of its line. */
static size_t command_size(span text) {
    for (size_t size = 2; size < text.size; size++) {
        if (text.data[size] == ESCAPE || text.data[size] == '\n')
            return size;
        if (text.data[size] == BELL)
            return size + 1;
    }
    return text.size;
}

static size_t escape_size(span text) {
    bool has_parameters = text.size > 1 && text.data[1] == '[';
    uint8_t first_final = has_parameters ? '@' : '0';
    size_t size = has_parameters ? 2 : 1;

    if (text.size > 1 && text.data[1] == ']')
        return command_size(text);
    while (size < text.size && text.data[size] >= ' ' && text.data[size] < first_final)
        size++;
    return size + (size < text.size && text.data[size] >= first_final && text.data[size] < DELETE);
}

/* Nested bars go back up to draw the lines there again. */
static void go_up(page *shown) {
    if (!shown->line_start)
        return;

    shown->out->size = --shown->line_start;
    while (shown->line_start && shown->out->data[shown->line_start - 1] != '\n')
        shown->line_start--;
    shown->is_redrawn = true;
}

static void obey(page *shown, span code) {
    uint8_t final = code.data[code.size - 1];
    size_t count = 0;
    if (code.size < 3 || code.data[1] != '[')
        return;

    for (size_t i = 2; code.data[i] >= '0' && code.data[i] <= '9' && i < code.size - 1 && i < 5;
         i++)
        count = count * 10 + (size_t)(code.data[i] - '0');
    for (size_t i = 0; (final == 'A' || final == 'F') && i < (count ? count : 1); i++)
        go_up(shown);
    shown->is_redrawn |= final == 'G' && count <= 1;
    if (final == 'K' && (count == 2 || shown->is_redrawn))
        shown->out->size = shown->line_start;
}

static void rub_out(page *shown) {
    buffer *out = shown->out;

    while (out->size > shown->line_start && (out->data[--out->size] & 0xc0) == 0x80)
        continue;
}

static void put(page *shown, uint8_t byte) {
    if (shown->is_redrawn && byte != '\n')
        shown->out->size = shown->line_start;
    shown->is_redrawn = false;

    buffer_putc(shown->out, (char)byte);
    if (byte == '\n')
        shown->line_start = shown->out->size;
}

void plain_text_of_output(buffer *out, span output) {
    page shown = {.out = out};

    for (size_t size; output.size; output = span_after(output, size)) {
        uint8_t byte = output.data[0];
        size = byte == ESCAPE ? escape_size(output) : 1;

        if (byte == ESCAPE)
            obey(&shown, (span){output.data, size});
        else if (byte == '\r')
            shown.is_redrawn = true;
        else if (byte == '\b')
            rub_out(&shown);
        else if ((byte >= ' ' && byte != DELETE) || byte == '\n' || byte == '\t')
            put(&shown, byte);
    }
}
