/* Console output: what a training prints, among which a few kinds of line report its progress.
 *
 * Each line is cleaned (console_line.h), and is either part of a table (console_boxes.h,
 * console_table.h) or read for its facts (console_facts.h), which may then make a row
 * (console_progress.h).
 */
#include "formats/text/console_boxes.h"
#include "formats/text/console_line.h"
#include "formats/text/console_progress.h"
#include "formats/text/console_table.h"
#include "formats/text/syntax.h"

enum { MAX_LINE_BYTES = 32 * 1024, MAX_BARS_IN_LINE = 4, MAX_LABEL_BYTES = 40 };

typedef struct {
    console_progress progress;
    printed_box box;
    printed_table table;
    bool is_next_line_quoted;

    buffer scratch;
    printed_pairs pairs;
} console_state;

static void free_state(void *memory) {
    console_state *state = memory;

    box_free(&state->box);
    buffer_free(&state->scratch);
    list_free(&state->pairs);
}

static line_facts read_facts(console_state *state, const rows *into, span text) {
    line_facts facts = {.columns = &into->columns, .pairs = &state->pairs};

    state->pairs.count = 0;
    facts_read_text(&facts, text);
    return facts;
}

/* Returns what follows the bars. */
static span read_bars(console_state *state, rows *into, span line) {
    progress_bar bar;

    for (size_t i = 0; i < MAX_BARS_IN_LINE && line_find_bar(line, &bar); i++) {
        line_facts facts = read_facts(state, into, bar.title);
        if (!facts.is_message)
            facts_read_text(&facts, bar.postfix);
        progress_add_bar(&state->progress, into, &facts, bar.count);
        line = span_trim(bar.rest);
    }
    return line;
}

/* A traceback quotes source, and LightGBM repeats a line after `best iteration is:`. */
static bool announces_quotation(span line) {
    const uint8_t *quote = memchr(line.data, '"', line.size);

    if (quote && lex_ends_with((span){line.data, (size_t)(quote - line.data)}, "File "))
        return true;
    return lex_ends_with(line, ":") && span_find(line, span_of("est iteration"));
}

/* A line with no number matters only as a label, such as `Test results:`. */
static bool may_hold_facts(span line) {
    for (size_t i = 0; i < line.size; i++) {
        if (lex_is_digit(line.data[i]))
            return true;
    }
    return line.size <= MAX_LABEL_BYTES || span_find(line, span_of("nan")) ||
           span_find(line, span_of("NaN")) || span_find(line, span_of("inf"));
}

static void read_drawing(console_state *state, rows *into, span line, bool is_redrawn) {
    keras_bar bar;

    line = span_trim(line);
    if (!line.size || box_read_line(&state->box, into, line) ||
        table_read_line(&state->table, into, line, is_redrawn))
        return;

    bool is_quoted = state->is_next_line_quoted;
    state->is_next_line_quoted = false;
    if (line_find_keras_bar(line, &bar)) {
        if (bar.is_full) {
            line_facts facts = read_facts(state, into, bar.pairs);
            progress_add_keras_bar(&state->progress, into, &facts, is_redrawn);
        }
        return;
    }

    line = read_bars(state, into, line);
    if (!line.size)
        return;

    line_facts facts = read_facts(state, into, may_hold_facts(line) ? line : span_of(""));
    state->is_next_line_quoted = announces_quotation(line);
    if (!is_quoted)
        progress_add_line(&state->progress, into, &facts);
}

static void read_line(console_state *state, rows *into, span line, bool is_redrawn) {
    bool is_erased = lex_ends_with(line, "\b");

    while (line.size) {
        const uint8_t *backspace = memchr(line.data, '\b', line.size);
        if ((backspace ? (size_t)(backspace - line.data) : line.size) > MAX_LINE_BYTES)
            return;

        span drawing = line_take_drawing(&line, &state->scratch);
        read_drawing(state, into, drawing, is_redrawn || is_erased || line.size);
    }
}

static size_t read_text(void *state, const layout *shape, rows *into, span text) {
    span rest = text, line;
    bool is_redrawn;

    (void)shape;
    while (syntax_take_line(&rest, &line, &is_redrawn)) {
        read_line(state, into, line, is_redrawn);
        rows_end_line(into);
    }
    return text.size - rest.size;
}

static void archive_state(void *memory, rows *into, archive *kept) {
    console_state *state = memory;

    archive_require(kept, !state->box.is_open);
    progress_archive(&state->progress, into, kept);
    archive_value(kept, &state->table);
    archive_value(kept, &state->is_next_line_quoted);
}

const syntax console_syntax = {.state_size = sizeof(console_state),
                               .free_state = free_state,
                               .read = read_text,
                               .archive_state = archive_state};
