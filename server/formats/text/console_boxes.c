#include "formats/text/console_boxes.h"

#include <stdio.h>

enum { MIN_RULE_BYTES = 8 };

static bool is_rule(span line) {
    return lex_marks(&line, "-") >= MIN_RULE_BYTES && !line.size;
}

static bool reports_progress(const printed_pair *pair) {
    tag_role role = role_guess(pair->name, KIND_SCALAR).role;

    if (role == ROLE_COUNTER)
        return strstr(pair->name, "timesteps");
    return (role == ROLE_LOSS || role == ROLE_SCORE) && !name_is_setting(pair->name);
}

static void close_box(printed_box *box, rows *into) {
    bool is_progress = false;

    for (size_t i = 0; i < box->pairs.count && !is_progress; i++)
        is_progress = reports_progress(&box->pairs.items[i]);
    for (size_t i = 0; i < box->pairs.count && is_progress; i++) {
        const printed_pair *pair = &box->pairs.items[i];
        rows_add(into, rows_column(into, span_of(pair->name)), pair->value.real);
    }
    if (is_progress)
        rows_end(into);
}

static bool split_cells(span line, span *name, span *value) {
    if (!lex_text(&line, "| ") || !lex_ends_with(line, "|"))
        return false;

    line.size--;
    const uint8_t *bar = memchr(line.data, '|', line.size);
    if (!bar)
        return false;
    *name = (span){line.data, (size_t)(bar - line.data)};
    *value = span_trim(span_after(line, name->size + 1));
    return !memchr(value->data, '|', value->size);
}

static void add_cells(printed_box *box, span name, span text) {
    printed_pair pair = {0};

    if (!lex_blanks(&name))
        box->group[0] = '\0';
    name = span_trim(name);

    int size = snprintf(pair.name, sizeof pair.name, "%s%.*s", box->group, (int)name.size,
                        (const char *)name.data);
    if (!name.size || size >= MAX_PAIR_NAME_BYTES || box->pairs.count == MAX_LINE_PAIRS)
        return;

    if (!text.size && lex_ends_with(name, "/"))
        memcpy(box->group, pair.name, sizeof box->group);
    else if (lex_value(&text, &pair.value) && !text.size && pair.value.kind == VALUE_NUMBER)
        *list_add(&box->pairs) = pair;
}

bool box_read_line(printed_box *box, rows *into, span line) {
    span name, value;

    line = span_trim(line);
    if (box->is_open && split_cells(line, &name, &value) && !memchr(name.data, ':', name.size)) {
        add_cells(box, name, value);
        return true;
    }

    box->is_open = is_rule(line);
    if (box->is_open)
        close_box(box, into);
    box->pairs.count = 0;
    box->group[0] = '\0';
    return box->is_open;
}

void box_free(printed_box *box) {
    list_free(&box->pairs);
}
