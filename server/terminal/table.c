#include "terminal/table.h"

#include <inttypes.h>
#include <strings.h>

#include "base/clock.h"
#include "base/memory.h"
#include "os/terminal.h"
#include "query/backscan.h"
#include "terminal/sparkline.h"

enum {
    GAP = 2,
    MIN_TREND = 10,
    MIN_NAME = 6,
    ROWS_AROUND = 4,         /* the heading, a blank line, the totals and the prompt */
    STACKED_ROWS_AROUND = 6, /* the heading and the totals may take two */
    MAX_TAG_ROWS = 24,
};

typedef enum { RUN, STATE, STEP, AGE, TAG, LAST, TEXT_COLUMNS } column;

static const char *const HEADINGS[TEXT_COLUMNS] = {"RUN", "STATE", "STEP", "AGE", "TAG", "LAST"};

typedef struct {
    char *cells[TEXT_COLUMNS]; /* NULL if blank */
    style looks[TEXT_COLUMNS];
    series_view series; /* zeroed if the row has none */
} row;

typedef LIST(row) row_list;

typedef struct {
    series_view *view;
    int rank;
} candidate;

static bool has_part(const char *tag, const char *wanted) {
    for (size_t size; *tag; tag += size + (tag[size] == '/')) {
        size = strcspn(tag, "/");
        if (size == strlen(wanted) && strncasecmp(tag, wanted, size) == 0)
            return true;
    }
    return false;
}

/* The training loss first, then the other losses, then whatever has a finding. */
static int rank_tag(const char *tag, const verdict *judged) {
    tag_meaning meaning = role_guess(tag, KIND_SCALAR);

    if (meaning.role == ROLE_LOSS)
        return (has_part(tag, "loss") ? 0 : 2) + split_is_held_out(meaning.split);
    if (judged->first && strcmp(judged->first->tag->text, tag) == 0)
        return 4;
    for (size_t i = 0; i < judged->findings.count && i < MAX_TAG_ROWS; i++) {
        const label *found = judged->findings.items[i].tag;
        if (found && strcmp(found->text, tag) == 0)
            return 5;
    }
    return 6;
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank)
                              : terminal_compare_names(a->view->tag->text, b->view->tag->text);
}

static void describe_run(row *into, const report *run, const char *dot_run, double now) {
    double newest = health_newest_time(&run->view.times, now);
    buffer age = {0};

    if (newest > now + CLOCK_TOLERANCE_S)
        buffer_puts(&age, "future");
    else if (newest > 0)
        clock_put_duration(&age, now - newest);

    into->cells[RUN] = must_strdup(ranking_name(run, dot_run));
    into->cells[STATE] = must_strdup(run_state_name(run->judged->state));
    into->cells[STEP] =
        run->view.has_last_step ? must_format("%" PRId64, run->view.last_step) : NULL;
    into->cells[AGE] = buffer_take(&age);
    into->looks[RUN] = run->judged->is_active ? BOLD : PLAIN;
    into->looks[STATE] = ranking_style(run->judged);
    into->looks[AGE] = run->judged->is_active ? PLAIN : FAINT;
}

/* Takes over the view. */
static void describe_series(row *into, series_view *view) {
    point newest;

    into->series = *view;
    *view = (series_view){0};
    into->cells[TAG] = must_strdup(into->series.tag->text);
    if (!backscan_newest(&into->series, &newest))
        return;

    double value = number_to_double(point_value(&newest));
    into->looks[LAST] = isfinite(value) ? PLAIN : RED;
    into->cells[LAST] =
        isfinite(value) ? must_format("%.4g", value) : must_strdup(number_nonfinite_name(value));
}

static void add_rows(row_list *rows, store *data, const report *run, size_t max_rows) {
    const char *name = run->view.name->text;
    selection scalars = selection_of_run(&name);
    scalars.kinds = KIND_BIT(KIND_SCALAR);
    series_view_list views = view_series(data, &scalars);
    LIST(candidate) ranked = {0};

    for (size_t i = 0; i < views.count; i++)
        *list_add(&ranked) =
            (candidate){&views.items[i], rank_tag(views.items[i].tag->text, run->judged)};
    list_sort(&ranked, compare_candidates);

    /* With a few rows, the last is better spent on saying that there is more. */
    bool says_more = max_rows > 3 && ranked.count > max_rows;
    size_t shown = ranked.count < max_rows ? ranked.count : max_rows - says_more;
    for (size_t i = 0; i < shown; i++)
        describe_series(list_add(rows), ranked.items[i].view);
    if (says_more)
        *list_add(rows) = (row){.cells[TAG] = must_format("+%zu more", ranked.count - shown),
                                .looks[TAG] = FAINT};
    if (!shown)
        *list_add(rows) = (row){0};

    list_free(&ranked);
    series_views_free(&views);
}

static size_t widest_cell(const row_list *rows, column which) {
    size_t widest = 0;

    for (size_t i = 0; i < rows->count; i++) {
        const char *text = rows->items[i].cells[which];
        size_t width = text ? screen_width(text) : 0;
        widest = width > widest ? width : widest;
    }
    return widest;
}

/* Fits the columns from `first` to before `end` on one line, and returns the room that is left for
 * a sparkline. Names give way until that is `wanted`, the wider name first.
 */
static size_t fit_columns(const row_list *rows, column first, column end, size_t available,
                          size_t wanted, size_t fitted[TEXT_COLUMNS]) {
    size_t widths[TEXT_COLUMNS] = {0}, taken = 0;

    for (column c = first; c < end; c++) {
        widths[c] = widest_cell(rows, c);
        taken += widths[c] + GAP;
    }

    for (; taken + wanted > available; taken--) {
        column wider = widths[RUN] > widths[TAG] + widths[TAG] / 2 ? RUN : TAG;
        if (widths[wider] <= MIN_NAME)
            wider = wider == RUN ? TAG : RUN;
        if (widths[wider] <= MIN_NAME)
            break;
        widths[wider]--;
    }

    for (column c = first; c < end; c++)
        fitted[c] = widths[c];
    size_t left = available > taken ? available - taken : 0;
    return left < SPARKLINE_MAX_CELLS ? left : SPARKLINE_MAX_CELLS;
}

static void put_cells(screen *out, const row *line, column first, column end,
                      const size_t widths[TEXT_COLUMNS]) {
    for (column c = first; c < end; c++) {
        const char *text = line->cells[c] ? line->cells[c] : "";
        bool is_number = c == STEP || c == AGE || c == LAST;
        size_t indent = is_number ? widths[c] - screen_width(text) : 0;

        screen_pad(out, indent);
        screen_put_fitted(out, line->looks[c], text, widths[c] - indent);
        screen_pad(out, GAP);
    }
}

/* When stacked, a run has a line to itself, and its tags stand indented below it. */
static void put_rows(screen *out, row_list *rows, bool is_stacked) {
    column split = is_stacked ? TAG : RUN;
    size_t widths[TEXT_COLUMNS], indent = is_stacked ? GAP : 0;
    size_t trend = fit_columns(rows, split, TEXT_COLUMNS, out->columns, MIN_TREND + indent, widths);
    scan *walk = scan_new();

    trend -= trend > indent ? indent : trend;
    fit_columns(rows, RUN, split, out->columns + GAP, 0, widths);

    for (size_t i = 0; i < rows->count; i++) {
        row *line = &rows->items[i];
        if (is_stacked && line->cells[RUN]) {
            put_cells(out, line, RUN, split, widths);
            screen_end_line(out);
        }

        screen_pad(out, indent);
        put_cells(out, line, split, TEXT_COLUMNS, widths);
        if (!i && trend >= strlen("TREND"))
            screen_put(out, FAINT, "TREND");
        if (line->series.segment_count && trend)
            sparkline_put(out, walk, &line->series, trend);
        screen_end_line(out);

        for (column c = 0; c < TEXT_COLUMNS; c++)
            free(line->cells[c]);
        series_view_free(&line->series);
    }
    list_free(rows);
    free(walk);
}

void table_draw(screen *out, store *data, report_list *reports, const char *dot_run) {
    bool is_stacked = out->columns < SCREEN_NARROW_BELOW;
    size_t around = is_stacked ? STACKED_ROWS_AROUND : ROWS_AROUND, per_run = is_stacked ? 2 : 1;
    size_t room = out->rows > around + per_run ? out->rows - around : per_run;
    size_t shown = reports->count * per_run <= room ? reports->count
                   : room > per_run                 ? (room - 1) / per_run
                                                    : 1;
    size_t rows_each = (room < MAX_TAG_ROWS ? room : MAX_TAG_ROWS) / (shown ? shown : 1);
    size_t tag_rows = rows_each > per_run ? rows_each - is_stacked : 1;
    double now = clock_wall_s();
    row_list rows = {0};

    row *heading = list_add(&rows);
    for (column c = 0; c < TEXT_COLUMNS; c++) {
        heading->cells[c] = must_strdup(HEADINGS[c]);
        heading->looks[c] = FAINT;
    }

    ranking_sort(reports);
    for (size_t i = 0; i < shown; i++) {
        size_t first_row = rows.count;
        add_rows(&rows, data, &reports->items[i], tag_rows);
        describe_run(&rows.items[first_row], &reports->items[i], dot_run, now);
    }
    put_rows(out, &rows, is_stacked);

    if (shown < reports->count) {
        screen_printf(out, FAINT, "and %zu more; a pipe gets them all", reports->count - shown);
        screen_end_line(out);
    }
    screen_end_line(out);
    ranking_put_totals(out, reports);
}
