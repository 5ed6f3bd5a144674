#include "formats/text/rows.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "formats/text/date.h"

void rows_free(rows *into) {
    size_t position = 0;

    for (column *each; (each = map_next(&into->columns, &position));)
        free(each);
    map_free(&into->columns);
    list_free(&into->open.fields);
}

column *rows_column(rows *into, span name) {
    name = span_trim(name);

    column *found = map_get(&into->columns, name);
    if (found)
        return found;

    if (name.size > MAX_COLUMN_NAME_BYTES) {
        rows_doubt(into, "a name is longer than the limit of %d bytes", MAX_COLUMN_NAME_BYTES);
    } else if (into->columns.count == MAX_COLUMNS) {
        rows_doubt(into, "the file has more than the limit of %d columns", MAX_COLUMNS);
    } else {
        found = column_new(name);
        map_put(&into->columns, column_name(found), found);
    }
    return found;
}

static const char *held_out_by(span mode) {
    char word[16] = "";

    for (size_t i = 0; i < mode.size && mode.size < sizeof word; i++)
        word[i] = (char)tolower(mode.data[i]);

    data_split split = split_of_folder(word);
    return split == SPLIT_VALIDATION ? "val" : split == SPLIT_TEST ? "test" : NULL;
}

void rows_add_text(rows *into, column *of, span text) {
    double time;
    if (!of)
        return;

    uint64_t hash = hash_bytes(0, text = span_trim(text));
    of->has_varied_text |= of->texts++ && hash != of->text_hash;
    of->text_hash = hash;
    if (of->use == COLUMN_MODE && held_out_by(text))
        into->open.held_out = held_out_by(text);
    if (of->use == COLUMN_TIME && date_read(text, &time))
        into->open.time = time;
    else if (of->use == COLUMN_TIME && of->texts == 1 && date_is_ambiguous(text))
        rows_doubt(into, "its date may have the day or the month first, so the file's dates are "
                         "left out; write them as 2026-12-31 23:59:59");
}

void rows_end(rows *into) {
    into->open.line = into->lines_ended + 1;
    into->open.held_out = into->ignores_held_out ? NULL : into->open.held_out;
    if (into->open.fields.count)
        into->taker.take_row(into->taker.owner, &into->open);
    rows_drop(into);
}

void rows_drop(rows *into) {
    into->row_number++;
    into->open.fields.count = 0;
    into->open.time = 0;
    into->open.held_out = NULL;
}

void rows_doubt(rows *into, const char *format, ...) {
    buffer cause = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    into->taker.take_doubt(into->taker.owner, into->lines_ended + 1, buffer_text(&cause));
    buffer_free(&cause);
}

column *rows_archive_column(rows *into, archive *kept, const column *of) {
    bool is_there = of != NULL;

    archive_value(kept, &is_there);
    if (!is_there)
        return NULL;

    column *found = map_get(&into->columns, archive_span(kept, of ? column_name(of) : (span){0}));
    archive_require(kept, found);
    return found;
}

void rows_archive_row(rows *into, archive *kept, row *made) {
    static const char *const splits[] = {"val", "test", NULL};

    archive_list_count(kept, &made->fields);
    for (size_t i = 0; i < made->fields.count; i++) {
        field *each = &made->fields.items[i];
        each->of = rows_archive_column(into, kept, each->of);
        archive_value(kept, &each->value);
    }
    archive_value(kept, &made->time);
    archive_choice(kept, &made->held_out, splits);
    archive_value(kept, &made->line);
}

void rows_archive(rows *into, archive *kept) {
    size_t position = 0;

    for (size_t left = archive_count(kept, into->columns.count); left; left--) {
        column *each = archive_is_loading(kept) ? NULL : map_next(&into->columns, &position);
        span name = archive_span(kept, each ? column_name(each) : (span){0});
        if (!each && !archive_require(kept, !map_get(&into->columns, name)))
            return;
        if (!each) {
            each = column_new(name);
            map_put(&into->columns, column_name(each), each);
        }
        column_archive(each, kept);
    }
    rows_archive_row(into, kept, &into->open);
    archive_value(kept, &into->lines_ended);
    archive_value(kept, &into->row_number);
}
