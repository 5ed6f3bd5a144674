#include "terminal/table.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "os/terminal.h"
#include "query/backscan.h"
#include "terminal/sparkline.h"

enum {
    GAP = 2,
    MIN_TREND = 10,
    MIN_NAME = 6,
    MIN_STATE = 8,
    ROWS_AROUND = 4,         /* the heading, a blank line, the totals and the prompt */
    STACKED_ROWS_AROUND = 6, /* the heading and the totals may take two */
    MAX_TAG_ROWS = 24,
};

typedef enum { RUN, STATE, STEP, AGE, LEFT, TAG, LAST, TEXT_COLUMNS } column;

static const char *const HEADINGS[TEXT_COLUMNS] = {"RUN",  "STATE", "STEP", "AGE",
                                                   "LEFT", "TAG",   "LAST"};

typedef struct {
    char *cells[TEXT_COLUMNS]; /* NULL if blank */
    style looks[TEXT_COLUMNS];
    series_view series; /* zeroed if the row has none */
} row;

typedef LIST(row) row_list;

typedef struct {
    series_view *view;
    tag_meaning meaning;
    int rank;
} candidate;

static bool is_about(const finding_list *findings, const char *tag) {
    for (size_t i = 0; i < findings->count && i < MAX_TAG_ROWS; i++) {
        const label *found = findings->items[i].tag;
        if (found && strcmp(found->text, tag) == 0)
            return true;
    }
    return false;
}

/* The training loss first, then the other losses, whatever has a finding or a note, and scores.
 * But the tag of a note leads if the run has not diverged. Next, in a game, come the scores, since
 * its losses say nothing of its progress.
 */
static int rank_tag(const char *tag, tag_meaning meaning, bool is_game, const verdict *judged) {
    if (!judged->first && is_about(&judged->notes, tag))
        return -2;
    if (!judged->first && is_game && meaning.role == ROLE_SCORE)
        return -1;
    if (meaning.role == ROLE_LOSS)
        return (meaning.part == PART_TOTAL ? 0 : 2) + split_is_held_out(meaning.split);
    if (judged->first && strcmp(judged->first->tag->text, tag) == 0)
        return 4;
    if (is_about(&judged->findings, tag) || is_about(&judged->notes, tag))
        return 5;
    return meaning.role == ROLE_SCORE ? 6 : 7;
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank)
                              : terminal_compare_names(a->view->tag->text, b->view->tag->text);
}

/* A note takes the place of "ok", as in "overfit", or "dead +1" if there is another. Failing that,
 * an outcome does. */
static char *describe_state(const report *run) {
    const verdict *judged = run->judged;
    const finding_list *notes = &judged->notes;
    buffer text = {0};

    if (judged->crash && judged->state != STATE_DIVERGED)
        return must_strdup(finding_kind_name(FINDING_CRASHED));
    if (judged->state == STATE_OK && !notes->count && run->view.outcome.kind)
        return must_strdup(outcome_kind_name(run->view.outcome.kind));
    if (judged->state == STATE_DIVERGED || !notes->count)
        return must_strdup(run_state_name(judged->state));

    if (judged->state != STATE_OK)
        buffer_printf(&text, "%s, ", run_state_name(judged->state));
    buffer_puts(&text, finding_kind_name(notes->items[0].kind));
    if (notes->count > 1)
        buffer_printf(&text, " +%zu", notes->count - 1);
    return buffer_take(&text);
}

static char *describe_peer(const report *peer) {
    char *state = describe_state(peer), *text = must_format("(%s)", state);

    free(state);
    return text;
}

static char *describe_step(const report *run, bool has_room_for_total) {
    double total_steps = run->judged->moving.total_steps;

    if (!run->view.has_last_step)
        return NULL;
    if (has_room_for_total && total_steps >= (double)run->view.last_step)
        return must_format("%" PRId64 "/%.0f", run->view.last_step, total_steps);
    return must_format("%" PRId64, run->view.last_step);
}

static char *describe_duration(double seconds) {
    buffer text = {0};

    clock_put_duration(&text, seconds);
    return buffer_take(&text);
}

static void describe_run(row *into, const ranked *each, bool is_stacked, double now) {
    const report *run = each->runs;
    double newest = health_newest_time(&run->view.times, now);
    double left_s = run->judged->moving.eta_seconds;

    into->cells[RUN] = must_strdup(each->name);
    into->cells[STATE] =
        each->troubled_peer ? describe_peer(each->troubled_peer) : describe_state(run);
    into->cells[STEP] = describe_step(run, !is_stacked);
    if (newest > now + CLOCK_TOLERANCE_S)
        into->cells[AGE] = must_strdup("future");
    else if (newest > 0)
        into->cells[AGE] = describe_duration(now - newest);
    if (left_s >= 1)
        into->cells[LEFT] = describe_duration(left_s);

    into->looks[RUN] = each->is_active ? BOLD : PLAIN;
    into->looks[STATE] = ranking_style(each);
    into->looks[AGE] = each->is_active ? PLAIN : FAINT;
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

static void add_rows(row_list *rows, store *data, const role_overrides *roles, const report *run,
                     size_t max_rows) {
    const char *name = run->view.name->text;
    selection scalars = selection_of_run(&name);
    scalars.kinds = KIND_BIT(KIND_SCALAR);
    series_view_list views = view_series(data, &scalars);
    LIST(candidate) tags = {0};
    bool is_game = false;

    for (size_t i = 0; i < views.count; i++) {
        tag_meaning meaning = role_of(roles, views.items[i].tag->text, KIND_SCALAR);
        if (meaning.role != ROLE_SYSTEM)
            *list_add(&tags) = (candidate){&views.items[i], meaning, 0};
        is_game |= meaning.is_game;
    }
    for (size_t i = 0; i < tags.count; i++) {
        candidate *each = &tags.items[i];
        each->rank = rank_tag(each->view->tag->text, each->meaning, is_game, run->judged);
    }
    list_sort(&tags, compare_candidates);

    /* With a few rows, the last is better spent on saying that there is more. */
    bool says_more = max_rows > 3 && tags.count > max_rows;
    size_t shown = tags.count < max_rows ? tags.count : max_rows - says_more;
    for (size_t i = 0; i < shown; i++)
        describe_series(list_add(rows), tags.items[i].view);
    if (says_more)
        *list_add(rows) =
            (row){.cells[TAG] = must_format("+%zu more", tags.count - shown), .looks[TAG] = FAINT};
    if (!shown)
        *list_add(rows) = (row){0};

    list_free(&tags);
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

/* Returns the column that is to lose one more of its width, or TEXT_COLUMNS if none can. */
static column next_to_narrow(const size_t widths[TEXT_COLUMNS], bool overflows) {
    column wider = widths[RUN] > widths[TAG] + widths[TAG] / 2 ? RUN : TAG;

    if (widths[wider] <= MIN_NAME)
        wider = wider == RUN ? TAG : RUN;
    if (widths[wider] > MIN_NAME)
        return wider;
    return overflows && widths[STATE] > MIN_STATE ? STATE : TEXT_COLUMNS;
}

/* Fits the columns from `first` to before `end` on one line, and returns the room that is left for
 * a sparkline. Names give way until that is `wanted`, the wider name first. If the line is too long
 * even so, the state gives way, and then the time left. A column of width 0 is not shown.
 */
static size_t fit_columns(const row_list *rows, column first, column end, size_t available,
                          size_t wanted, size_t fitted[TEXT_COLUMNS]) {
    size_t widths[TEXT_COLUMNS] = {0}, taken = 0;

    for (column c = first; c < end; c++) {
        widths[c] = widest_cell(rows, c);
        taken += widths[c] ? widths[c] + GAP : 0;
    }

    for (; taken + wanted > available; taken--) {
        column narrowed = next_to_narrow(widths, taken > available);
        if (narrowed == TEXT_COLUMNS)
            break;
        widths[narrowed]--;
    }
    if (taken > available && widths[LEFT]) {
        taken -= widths[LEFT] + GAP;
        widths[LEFT] = 0;
    }

    for (column c = first; c < end; c++)
        fitted[c] = widths[c];
    size_t left = available > taken ? available - taken : 0;
    return left < SPARKLINE_MAX_CELLS ? left : SPARKLINE_MAX_CELLS;
}

static void put_cells(screen *out, const row *line, column first, column end,
                      const size_t widths[TEXT_COLUMNS]) {
    for (column c = first; c < end; c++) {
        if (!widths[c])
            continue;

        const char *text = line->cells[c] ? line->cells[c] : "";
        bool is_number = c == STEP || c == AGE || c == LEFT || c == LAST;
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

/* The column of the time left is there only if that is known of a run. */
static void add_headings(row_list *rows) {
    bool has_time_left = widest_cell(rows, LEFT) > 0;
    row *heading = list_insert(rows, 0);

    for (column c = 0; c < TEXT_COLUMNS; c++) {
        heading->cells[c] = c != LEFT || has_time_left ? must_strdup(HEADINGS[c]) : NULL;
        heading->looks[c] = FAINT;
    }
}

void table_draw(screen *out, store *data, const role_overrides *roles, const ranking *runs) {
    bool is_stacked = out->columns < SCREEN_NARROW_BELOW;
    size_t around = is_stacked ? STACKED_ROWS_AROUND : ROWS_AROUND, per_run = is_stacked ? 2 : 1;
    size_t room = out->rows > around + per_run ? out->rows - around : per_run;
    size_t shown = runs->count * per_run <= room ? runs->count
                   : room > per_run              ? (room - 1) / per_run
                                                 : 1;
    size_t rows_each = (room < MAX_TAG_ROWS ? room : MAX_TAG_ROWS) / (shown ? shown : 1);
    size_t tag_rows = rows_each > per_run ? rows_each - is_stacked : 1;
    double now = clock_wall_s();
    row_list rows = {0};

    for (size_t i = 0; i < shown; i++) {
        size_t first_row = rows.count;
        add_rows(&rows, data, roles, runs->items[i].runs, tag_rows);
        describe_run(&rows.items[first_row], &runs->items[i], is_stacked, now);
    }
    add_headings(&rows);
    put_rows(out, &rows, is_stacked);

    if (shown < runs->count) {
        screen_printf(out, FAINT, "and %zu more; a pipe gets them all", runs->count - shown);
        screen_end_line(out);
    }
    screen_end_line(out);
    ranking_put_totals(out, runs);
}
