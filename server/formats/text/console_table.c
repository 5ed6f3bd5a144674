#include "formats/text/console_table.h"

#include "base/memory.h"

enum { MAX_CELLS = 32, MAX_LINES_BETWEEN = 16 };

static const char GAPS[] = " \t|";

/* Ultralytics' line of scores is `all`, two counts, and then these. */
static const char *const SCORES[] = {"P", "R", "mAP50", "mAP50-95"};
enum { FIRST_SCORE = 3 };

typedef struct {
    span items[MAX_CELLS];
    size_t count;
    span rest; /* after a cell that ends in a colon, or past the limit */
} cells;

static bool is_at_gap(span text, bool has_spaces) {
    if (has_spaces && text.data[0] == ' ')
        return lex_is_among(lex_peek(text, 1), GAPS);
    return lex_is_among(text.data[0], GAPS);
}

/* `has_spaces` says that a single space is part of a cell. */
static void split_cells(span line, bool has_spaces, cells *split) {
    split->count = 0;
    for (lex_marks(&line, GAPS); line.size && split->count < MAX_CELLS;) {
        span start = line;
        while (line.size && !is_at_gap(line, has_spaces))
            line = span_after(line, 1);

        span cell = lex_between(start, line);
        bool is_last = lex_ends_with(cell, ":");
        cell.size -= is_last;
        split->items[split->count++] = cell;
        lex_marks(&line, GAPS);
        if (is_last)
            break;
    }
    split->rest = line;
}

static word_kind kind_of_first_word(span line) {
    lex_marks(&line, GAPS);

    span start = line;
    while (lex_is_letter(lex_peek(line, 0)))
        line = span_after(line, 1);
    return lex_is_among(lex_peek(line, 0), GAPS) ? word_kind_of(lex_between(start, line))
                                                 : WORD_PLAIN;
}

static bool is_header(const rows *into, span line) {
    word_kind kind = kind_of_first_word(line);
    if ((kind != WORD_EPOCH && kind != WORD_STEP) || line.size > MAX_HEADER_BYTES)
        return false;

    line_facts none = {.columns = &into->columns};
    bool has_metric = false;
    cells names;

    split_cells(line, false, &names);
    for (size_t i = 0; i < names.count; i++) {
        span name = names.items[i];
        if (!lex_is_letter(lex_peek(name, 0)) || memchr(name.data, '=', name.size) ||
            word_kind_of(name) == WORD_PROSE)
            return false;
    }
    for (size_t i = 1; i < names.count && !has_metric; i++)
        has_metric =
            span_equal(names.items[i], span_of("gpu_mem")) || facts_expect(&none, names.items[i]);
    return has_metric && !names.rest.size;
}

static void add_cell(rows *into, span name, span cell) {
    printed_value value;
    word_kind kind = word_kind_of(name);

    if (kind != WORD_EPOCH && !word_counts_steps(kind) && lex_value(&cell, &value) && !cell.size &&
        value.kind == VALUE_NUMBER)
        rows_add(into, rows_column(into, name), value.real);
}

static bool are_values(const cells *values) {
    for (size_t i = 1; i < values->count; i++) {
        span cell = values->items[i];
        printed_value ignored;
        if (!lex_value(&cell, &ignored) && !span_equal(cell, span_of("-")))
            return false;
    }
    return true;
}

static void add_counts(rows *into, const cells *names, const cells *values) {
    for (size_t i = 0; i < names->count; i++) {
        word_kind kind = word_kind_of(names->items[i]);
        span cell = values->items[i];
        printed_count count;
        if ((kind == WORD_EPOCH || kind == WORD_STEP) && lex_count(&cell, &count))
            rows_add(into, rows_column(into, span_of(kind == WORD_EPOCH ? "epoch" : "step")),
                     count.at);
    }
}

static bool read_values(printed_table *table, rows *into, const cells *values, bool is_redrawn) {
    span header = {table->header, table->header_size}, first = values->items[0];
    printed_count count;
    cells names;
    if (!lex_count(&first, &count) || first.size || !are_values(values))
        return false;

    split_cells(header, false, &names);
    if (names.count != values->count)
        split_cells(header, true, &names);
    if (names.count != values->count)
        return false;

    /* Beside a bar, the values are the epoch's only once it is full. */
    bool has_bar = values->rest.size;
    bool is_repeated = table->last.is_given && table->last.at == count.at;
    if (has_bar && (is_redrawn || is_repeated || !span_starts_with(values->rest, span_of("100%"))))
        return true;

    add_counts(into, &names, values);
    for (size_t i = 1; i < names.count; i++)
        add_cell(into, names.items[i], values->items[i]);
    rows_end(into);
    table->last = count;
    table->awaits_scores = has_bar;
    return true;
}

static bool read_scores(printed_table *table, rows *into, const cells *values) {
    if (!table->awaits_scores || values->count != FIRST_SCORE + COUNT_OF(SCORES) ||
        !span_equal(values->items[0], span_of("all")) || !are_values(values))
        return false;

    rows_add(into, rows_column(into, span_of("epoch")), table->last.at);
    for (size_t i = 0; i < COUNT_OF(SCORES); i++)
        add_cell(into, span_of(SCORES[i]), values->items[FIRST_SCORE + i]);
    into->open.held_out = "val";
    rows_end(into);
    table->awaits_scores = false;
    return true;
}

bool table_read_line(printed_table *table, rows *into, span line, bool is_redrawn) {
    if (is_header(into, line)) {
        memcpy(table->header, line.data, line.size);
        table->header_size = line.size;
        table->lines_left = MAX_LINES_BETWEEN;
        return true;
    }
    if (!table->lines_left)
        return false;

    cells values;
    split_cells(line, false, &values);
    bool is_part = values.count > 1 && (read_values(table, into, &values, is_redrawn) ||
                                        read_scores(table, into, &values));
    table->lines_left = is_part ? MAX_LINES_BETWEEN : table->lines_left - !is_redrawn;
    return is_part;
}
