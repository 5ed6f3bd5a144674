#include "formats/text/console_line.h"

enum { ESCAPE = 0x1b };

static bool is_control(uint8_t byte) {
    return byte < ' ' && byte != '\t';
}

static void skip_escape(span *text) {
    if (lex_mark(text, "["))
        lex_marks(text, "0123456789;:?");
    else
        lex_mark(text, "()");
    if (text->size && !is_control(text->data[0]))
        *text = span_after(*text, 1);
}

static span take_plain(span *text) {
    size_t size = 0;

    while (size < text->size && !is_control(text->data[size]))
        size++;

    span plain = {text->data, size};
    *text = span_after(*text, size);
    return plain;
}

span line_take_drawing(span *line, buffer *scratch) {
    span plain = take_plain(line);
    if (!line->size)
        return plain;

    scratch->size = 0;
    buffer_putc(scratch, ' ');
    buffer_append(scratch, plain.data, plain.size);
    while (line->size && !lex_marks(line, "\b")) {
        uint8_t control = line->data[0];
        *line = span_after(*line, 1);
        if (control == ESCAPE)
            skip_escape(line);
        else
            buffer_putc(scratch, ' ');
        plain = take_plain(line);
        buffer_append(scratch, plain.data, plain.size);
    }
    return span_after(buffer_span(scratch), 1);
}

static bool take_until(span *text, uint8_t mark, span *taken) {
    const uint8_t *found = text->size ? memchr(text->data, mark, text->size) : NULL;
    if (!found)
        return false;

    *taken = (span){text->data, (size_t)(found - text->data)};
    *text = span_after(*text, taken->size + 1);
    return true;
}

static bool opens_times(span text) {
    return lex_digits(&text) && lex_mark(&text, ":") && lex_digits(&text) == 2 &&
           lex_marks(&text, ":0123456789") <= 3 && lex_mark(&text, "<,");
}

static span without_end(span text, const char *marks) {
    while (text.size && lex_is_among(text.data[text.size - 1], marks))
        text.size--;
    return text;
}

/* Parts `title: 5%|# | 5/100`, or `title: 5it` where there is no total. */
static bool read_meter(span meter, progress_bar *bar) {
    meter = without_end(meter, " ");
    bool has_total = !lex_ends_with(meter, "it");
    meter.size -= has_total ? 0 : strlen("it");

    span title = without_end(meter, "0123456789/?"), count = span_after(meter, title.size);
    if (has_total && !lex_ends_with(title, "| "))
        return false;

    bar->count = (printed_count){0};
    if (!lex_count(&count, &bar->count) && !has_total)
        return false;

    const uint8_t *percent = has_total ? span_find(title, span_of("%|")) : NULL;
    title.size = percent ? (size_t)(percent - title.data) : title.size;
    bar->title = percent ? without_end(title, "0123456789") : title;
    return true;
}

/* A postfix may have brackets of its own. */
static size_t size_to_bracket(span text) {
    size_t size = 0;

    for (size_t depth = 1; size < text.size; size++) {
        depth += text.data[size] == '[';
        depth -= text.data[size] == ']';
        if (!depth)
            break;
    }
    return size;
}

bool line_find_bar(span line, progress_bar *bar) {
    span rest = line, skipped;

    do {
        if (!take_until(&rest, '[', &skipped))
            return false;
    } while (!opens_times(rest));
    if (!read_meter((span){line.data, line.size - rest.size - 1}, bar))
        return false;

    /* A bar that is cut off at the terminal's edge may end within a number. */
    span inside = {rest.data, size_to_bracket(rest)};
    bool is_whole = inside.size < rest.size;
    bar->rest = span_after(rest, inside.size + is_whole);
    take_until(&inside, ',', &skipped);
    bar->postfix = take_until(&inside, ',', &skipped) && is_whole ? inside : (span){line.data, 0};
    return true;
}

static bool take_duration(span *text) {
    span rest = *text;
    if (!lex_digits(&rest) || !lex_mark(&rest, "s") || lex_peek(rest, 0) != ' ')
        return false;

    *text = rest;
    return true;
}

static void skip_keras_meter(span *text) {
    while (text->size && (text->data[0] >= 0x80 || lex_is_among(text->data[0], " []=>.-")))
        *text = span_after(*text, 1);
}

bool line_find_keras_bar(span line, keras_bar *bar) {
    printed_count count = {0};
    span rest = line;

    lex_blanks(&rest);
    bool is_endless = lex_count(&rest, &count) && lex_text(&rest, "/Unknown");
    if (count.is_given && count.total == 0 && !is_endless)
        return false;

    skip_keras_meter(&rest);
    bool is_estimate = lex_text(&rest, "ETA:");
    span clock = rest;
    bool is_long = lex_digits(&clock) && lex_mark(&clock, ":") &&
                   lex_marks(&clock, "0123456789:") && lex_mark(&clock, " ") &&
                   lex_digits(&clock) && lex_marks(&clock, "mus") && lex_text(&clock, "/step");
    if (!is_estimate && !is_long && !take_duration(&rest))
        return false;

    const uint8_t *pairs = span_find(rest, span_of(" - "));
    if (!pairs)
        return false;
    bar->pairs = span_after(rest, (size_t)(pairs - rest.data));
    bar->is_full = !is_estimate && !is_endless && !is_long && count.at == count.total;
    return true;
}
