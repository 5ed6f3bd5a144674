/* Tables: a header of names, and rows with as many cells. CSV, TSV and their like. */
#include "base/memory.h"
#include "base/real.h"
#include "base/text.h"
#include "formats/text/cell.h"
#include "formats/text/splitter.h"
#include "formats/text/syntax.h"

enum { SHOWN_BYTES = 40 };

/* Text in a column that has had no number yet. That is a fault only if numbers follow. */
typedef struct {
    const column *of;
    uint64_t line;
    char *cause; /* owned */
} early_text;

typedef struct {
    LIST(column *) header; /* NULL for a column that is passed over */
    bool has_rows;         /* below any header */
    bool has_own_rows;     /* below this one */
    bool is_foreign;       /* the lines at hand belong to another table */
    splitter line;
    LIST(early_text) early_texts;
} table;

static bool counts_steps(const column *of) {
    return of && of->step_rank > 0;
}

/* Nearly every line is plain numbers. Returns false, having taken nothing, at anything else. */
static bool read_plain_row(const table *state, uint8_t delimiter, rows *into, span *text) {
    const uint8_t *at = text->data, *end = at + text->size;
    column *const *last = state->header.items + state->header.count - 1;

    for (column *const *each = state->header.items; each <= last; each++) {
        double value;
        while (at < end && *at == ' ')
            at++;

        size_t size =
            at < end && *at != delimiter ? real_scan((span){at, (size_t)(end - at)}, &value) : 0;
        at += size;
        if (at == end || (each < last ? *at++ != delimiter : *at != '\n' && *at != '\r'))
            return false;
        if (size)
            rows_add(into, *each, value);
    }

    span rest = {at, (size_t)(end - at)}, nothing;
    if (*at == '\n')
        rest = span_after(rest, 1);
    else if (!syntax_take_line(&rest, &nothing, NULL))
        return false;
    *text = rest;
    return true;
}

static char *describe_fault(const column *of, span cell, const char *fault) {
    char *name = text_clean(column_name(of));
    char *shown = text_clean((span){cell.data, cell.size < SHOWN_BYTES ? cell.size : SHOWN_BYTES});
    char *cause = must_format("\"%s\" in the column \"%s\" %s", shown, name, fault);

    free(name);
    free(shown);
    return cause;
}

static void doubt_cell(rows *into, const column *of, span cell, const char *fault) {
    char *cause = describe_fault(of, cell, fault);

    rows_doubt(into, "%s", cause);
    free(cause);
}

/* A column with an unknown name may well hold both remarks and numbers. */
static void take_text(table *state, rows *into, column *of, span cell) {
    static const char FAULT[] = "is no number, and is left out";
    bool is_measure = of->use == COLUMN_VALUE && of->meaning.role != ROLE_NONE &&
                      !span_starts_with(cell, span_of("["));

    if (is_measure && of->last_row) {
        doubt_cell(into, of, cell, FAULT);
        return;
    }
    if (is_measure && !of->texts)
        *list_add(&state->early_texts) =
            (early_text){of, into->lines_ended + 1, describe_fault(of, cell, FAULT)};
    rows_add_text(into, of, cell);
}

static void doubt_early_texts(table *state, rows *into) {
    size_t kept = 0;

    for (size_t i = 0; i < state->early_texts.count; i++) {
        early_text each = state->early_texts.items[i];
        if (each.of->last_row) {
            into->taker.take_doubt(into->taker.owner, each.line, each.cause);
            free(each.cause);
        } else {
            state->early_texts.items[kept++] = each;
        }
    }
    state->early_texts.count = kept;
}

/* As in 3/10. */
static span less_total(span cell) {
    const uint8_t *slash = cell.size ? memchr(cell.data, '/', cell.size) : NULL;
    return slash && !span_equal(cell, span_of("N/A"))
               ? (span){cell.data, (size_t)(slash - cell.data)}
               : cell;
}

/* Returns false if the whole row must be left out. */
static bool read_cell(table *state, const layout *shape, rows *into, column *of, span cell) {
    double value;
    cell_kind kind = cell_read(counts_steps(of) ? less_total(cell) : cell, shape->decimals, &value);

    /* While the file is recognized, it is not known yet which column is the step. */
    bool is_step =
        shape->lead_column ? of->name_hash == shape->step_column : counts_steps(of) && of->last_row;

    if (kind == CELL_NUMBER)
        rows_add(into, of, value);
    else if (kind == CELL_AMBIGUOUS)
        doubt_cell(into, of, cell,
                   "is left out: the comma may mark decimals or thousands, and the table's first "
                   "rows do not show which");
    else if (kind == CELL_TEXT && is_step)
        doubt_cell(into, of, cell, "is no step, so the row is left out");
    else if (kind == CELL_TEXT)
        take_text(state, into, of, cell);
    return kind == CELL_NUMBER || kind == CELL_EMPTY || !is_step;
}

static void read_row(table *state, const layout *shape, rows *into, size_t width) {
    const span *cells = state->line.cells.items;
    size_t count = state->line.cells.count;

    if (width > state->header.count || count < state->header.count) {
        rows_doubt(into, "it has %zu cell%s, and the header has %zu, so it is left out", count,
                   count == 1 ? "" : "s", state->header.count);
        return;
    }
    for (size_t i = 0; i < state->header.count; i++) {
        if (state->header.items[i] &&
            !read_cell(state, shape, into, state->header.items[i], cells[i]))
            return;
    }
    rows_end(into);
    state->has_rows = state->has_own_rows = true;
}

/* Before the rows, a header has a name that logs have. After them it must be much like the last. */
static bool is_header(const table *state, const layout *shape, const rows *into, size_t width) {
    size_t known = 0;
    bool has_step = false, has_metric = false;

    for (size_t i = 0; i < width; i++) {
        const span name = state->line.cells.items[i];
        const column *old = map_get(&into->columns, name);
        column *made = old || name.size > MAX_COLUMN_NAME_BYTES ? NULL : column_new(name);
        const column *each = old ? old : made;

        known += old && old->last_row && name.size;
        has_step |= counts_steps(each) && each->use != COLUMN_INDEX;
        has_metric |= each && column_is_metric(each);
        free(made);
    }
    if (state->has_rows)
        return 2 * known >= width || (has_step && has_metric);
    return has_step || has_metric || (shape->takes_any_header && width >= state->header.count);
}

static void take_header(table *state, rows *into, size_t width) {
    map seen = {0};

    state->header.count = 0;
    state->is_foreign = state->has_own_rows = false;
    for (size_t i = 0; i < width; i++) {
        span name = state->line.cells.items[i];
        column *each = name.size || !i ? rows_column(into, name) : NULL;
        bool is_double = each && map_get(&seen, column_name(each));
        if (is_double)
            doubt_cell(into, each, name, "is the name of two columns; the first is read");
        else if (each)
            map_put(&seen, column_name(each), each);
        *list_add(&state->header) = is_double ? NULL : each;
    }
    map_free(&seen);
}

/* Returns how many cells there are up to the last that is not blank. */
static size_t survey_cells(const splitter *line, const layout *shape, size_t *numbers,
                           size_t *texts) {
    size_t width = 0;

    for (size_t i = 0; i < line->cells.count; i++) {
        double ignored;
        cell_kind kind = cell_read(line->cells.items[i], shape->decimals, &ignored);
        *numbers += kind == CELL_NUMBER || kind == CELL_AMBIGUOUS;
        *texts += kind == CELL_TEXT;
        width = line->cells.items[i].size ? i + 1 : width;
    }
    return width;
}

/* NumPy writes its header as a comment, and files that were joined have a byte-order mark within.
 */
static bool take_comment_mark(splitter *line, uint8_t delimiter) {
    span *first = &line->cells.items[0];

    if (span_starts_with(*first, span_of("\xef\xbb\xbf")))
        *first = span_after(*first, 3);
    if (!span_starts_with(*first, span_of("#")))
        return false;

    *first = span_trim(span_after(*first, 1));
    if (!first->size && delimiter == ' ')
        list_remove(&line->cells, 0);
    return true;
}

static void read_line(table *state, const layout *shape, rows *into) {
    bool is_comment = take_comment_mark(&state->line, shape->delimiter);
    size_t numbers = 0, texts = 0, width = survey_cells(&state->line, shape, &numbers, &texts);

    if (texts && !numbers && !(is_comment && state->header.count) &&
        is_header(state, shape, into, width)) {
        take_header(state, into, width);
    } else if (is_comment || !state->header.count || state->is_foreign || (!numbers && !texts)) {
        return;
    } else if (numbers) {
        read_row(state, shape, into, width);
    } else if (state->has_own_rows && texts > 1 && width == state->header.count) {
        rows_doubt(into, "another table begins here, and is left out");
        state->is_foreign = true;
    }
}

static size_t read_text(void *memory, const layout *shape, rows *into, span text) {
    table *state = memory;
    bool may_be_plain = shape->delimiter != ' ' && shape->decimals != DECIMAL_COMMA;
    span rest = text;

    for (;; rows_end_line(into)) {
        if (may_be_plain && state->has_own_rows && !state->is_foreign &&
            !state->early_texts.count && read_plain_row(state, shape->delimiter, into, &rest)) {
            rows_end(into);
            continue;
        }

        rows_drop(into);
        if (!splitter_take(&state->line, &rest, shape->delimiter))
            return text.size - rest.size;
        read_line(state, shape, into);
        doubt_early_texts(state, into);
        rows_drop(into);
        into->lines_ended += state->line.inner_lines;
    }
}

static void free_state(void *memory) {
    table *state = memory;

    for (size_t i = 0; i < state->early_texts.count; i++)
        free(state->early_texts.items[i].cause);
    list_free(&state->early_texts);
    list_free(&state->header);
    splitter_free(&state->line);
}

static void archive_state(void *memory, rows *into, archive *kept) {
    table *state = memory;

    archive_list_count(kept, &state->header);
    for (size_t i = 0; i < state->header.count; i++)
        state->header.items[i] = rows_archive_column(into, kept, state->header.items[i]);
    archive_value(kept, &state->has_rows);
    archive_value(kept, &state->has_own_rows);
    archive_value(kept, &state->is_foreign);
    archive_list_count(kept, &state->early_texts);
    for (size_t i = 0; i < state->early_texts.count; i++) {
        early_text *each = &state->early_texts.items[i];
        each->of = rows_archive_column(into, kept, each->of);
        archive_value(kept, &each->line);
        archive_text(kept, &each->cause);
    }
}

const syntax delimited_syntax = {.state_size = sizeof(table),
                                 .free_state = free_state,
                                 .read = read_text,
                                 .archive_state = archive_state};
