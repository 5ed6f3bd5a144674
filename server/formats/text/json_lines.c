/* JSON Lines: each line is an object, and makes one row.
 *
 * A log's lines differ in their values, and hardly ever in the text around those. So that text is
 * kept as a pattern. A line that matches one needs no key to be scanned or looked up.
 */
#include "base/real.h"
#include "formats/text/json_row.h"
#include "formats/text/syntax.h"

/* Lines of training, of validation and of a few other kinds may take turns. */
enum { MAX_PATTERNS = 4 };

enum { WORD_BYTES = sizeof(uint64_t) };

/* The place of a value that is no object. */
typedef struct {
    size_t gap_size; /* of the text since the value before */
    column *of;
    pair_part part;
    json_token value; /* in the line at hand */
} slot;

typedef struct {
    buffer gaps; /* the line less its values */
    LIST(slot) slots;
} pattern;

typedef struct {
    pattern patterns[MAX_PATTERNS]; /* the last used comes first */
    json_path path;
    json_row open;
    bool has_begun, is_document;
} line_reader;

/* A gap is a few words long, so a call of memcmp would cost more than the comparing. */
static inline bool starts_with_gap(span line, span gap) {
    if (gap.size < WORD_BYTES || line.size < gap.size)
        return span_starts_with(line, gap);

    size_t last = gap.size - WORD_BYTES;
    uint64_t differences = load_u64(line.data + last) ^ load_u64(gap.data + last);
    for (size_t at = 0; at < last; at += WORD_BYTES)
        differences |= load_u64(line.data + at) ^ load_u64(gap.data + at);
    return !differences;
}

/* Takes the slot's value off the line. The next gap shows whether a number has really ended. */
static inline bool match_value(slot *place, span *line) {
    size_t size = real_scan(*line, &place->value.number);

    if (size) {
        place->value.kind = JSON_NUMBER;
        *line = span_after(*line, size);
        return true;
    }
    place->value = json_scan_value(line);
    return json_is_scalar(place->value.kind) || place->value.kind == JSON_ARRAY;
}

static bool match(pattern *known, span line) {
    span gaps = buffer_span(&known->gaps);

    for (size_t i = 0; i < known->slots.count; i++) {
        slot *place = &known->slots.items[i];
        if (!starts_with_gap(line, (span){gaps.data, place->gap_size}))
            return false;

        gaps = span_after(gaps, place->gap_size);
        line = span_after(line, place->gap_size);
        if (!match_value(place, &line))
            return false;
    }
    return span_equal(line, gaps);
}

/* A comma may follow, as when the lines are meant to be put in brackets later. */
static bool check_line(rows *into, span line) {
    json_kind kind = line.data[0] == '{' ? json_scan_value(&line).kind : JSON_NULL;

    line = json_skip_blanks(line);
    if (span_starts_with(line, span_of(",")))
        line = json_skip_blanks(span_after(line, 1));

    if (json_has_failed(kind))
        json_doubt_failure(into, kind);
    else if (kind != JSON_OBJECT || line.size)
        rows_doubt(into, "the line is not one JSON object");
    return kind == JSON_OBJECT && !line.size;
}

/* The line has been checked. Returns false past the limit on values. */
static bool learn(pattern *made, json_path *path, rows *into, span line) {
    json_scanner scanner = {0};
    span gap = line;

    made->gaps.size = made->slots.count = path->starts.count = 0;
    do {
        json_token token = json_scan(&scanner, &line);
        json_path_follow(path, &token);
        if (!json_is_scalar(token.kind) && token.kind != JSON_ARRAY)
            continue;
        if (made->slots.count == MAX_COLUMNS) {
            rows_doubt(into, "the line has more than the limit of %d values", MAX_COLUMNS);
            made->gaps.size = made->slots.count = 0;
            return false;
        }

        while (scanner.depth > path->starts.count)
            json_scan(&scanner, &line);

        span name = json_path_name(path);
        gap.size = (size_t)(token.text.data - gap.data) - (token.kind == JSON_STRING);
        buffer_append(&made->gaps, gap.data, gap.size);
        *list_add(&made->slots) =
            (slot){gap.size, rows_column(into, name), json_pair_part(name), token};
        gap = line;
    } while (scanner.depth);

    buffer_append(&made->gaps, gap.data, gap.size);
    return true;
}

/* Makes the first pattern that of the line, with its values. Returns false for a bad line. */
static bool find_pattern(line_reader *self, rows *into, span line) {
    pattern *patterns = self->patterns;
    size_t found = 0;

    while (found < MAX_PATTERNS && !match(&patterns[found], line))
        found++;
    if (found == MAX_PATTERNS &&
        !(check_line(into, line) && learn(&patterns[--found], &self->path, into, line)))
        return false;

    if (found) {
        pattern used = patterns[found];
        memmove(patterns + 1, patterns, found * sizeof *patterns);
        patterns[0] = used;
    }
    return true;
}

static void add_row(line_reader *self, rows *into) {
    const pattern *matched = &self->patterns[0];

    for (size_t i = 0; i < matched->slots.count; i++) {
        const slot *place = &matched->slots.items[i];
        if (place->value.kind == JSON_NUMBER && !place->part)
            rows_add(into, place->of, place->value.number);
        else
            json_row_add(&self->open, into, place->of, place->part, &place->value);
    }
    json_row_complete(&self->open, into, NULL);
    rows_end(into);
}

/* A document may have an object on most of its lines, and reading only those would lose rows. */
static bool opens_document(span line) {
    uint8_t last = span_trim(line).data[span_trim(line).size - 1];
    bool is_open = line.data[0] == '[' || last == '[' || last == '{';

    return is_open && json_scan_value(&line).kind == JSON_INCOMPLETE;
}

static void read_line(line_reader *self, rows *into, span line) {
    if (!self->has_begun && opens_document(line)) {
        rows_doubt(into, "this begins a JSON document, and is no line of JSON Lines");
        self->is_document = true;
    }
    self->has_begun = true;
    if (!self->is_document && find_pattern(self, into, line))
        add_row(self, into);
}

static size_t read_text(void *state, const layout *shape, rows *into, span text) {
    span rest = text, line;

    (void)shape;
    for (; syntax_take_line(&rest, &line, NULL); rows_end_line(into)) {
        line = json_skip_line_start(line);
        if (line.size)
            read_line(state, into, line);
    }
    return text.size - rest.size;
}

static void free_state(void *state) {
    line_reader *self = state;

    for (size_t i = 0; i < MAX_PATTERNS; i++) {
        buffer_free(&self->patterns[i].gaps);
        list_free(&self->patterns[i].slots);
    }
    json_path_free(&self->path);
    json_row_free(&self->open);
}

/* Patterns are learnt again. That would repeat the doubt about a name that is past a limit. */
static void archive_state(void *state, rows *into, archive *kept) {
    line_reader *self = state;

    (void)into;
    for (const pattern *each = self->patterns; each < self->patterns + MAX_PATTERNS; each++) {
        for (size_t i = 0; i < each->slots.count; i++)
            archive_require(kept, each->slots.items[i].of);
    }
    archive_value(kept, &self->has_begun);
    archive_value(kept, &self->is_document);
}

const syntax json_lines_syntax = {.state_size = sizeof(line_reader),
                                  .free_state = free_state,
                                  .read = read_text,
                                  .archive_state = archive_state};
