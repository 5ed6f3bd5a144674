#include "formats/text/json_row.h"

#include <strings.h>

#include "base/memory.h"
#include "formats/text/cell.h"

/* Such a name is refused anyway, and each value below it would pay for its length. */
enum { MAX_PATH_BYTES = 2 * MAX_COLUMN_NAME_BYTES };

void json_path_follow(json_path *path, const json_token *token) {
    if (token->kind == JSON_OBJECT) {
        if (!path->starts.count)
            path->name.size = 0;
        if (path->name.size)
            buffer_putc(&path->name, '/');
        *list_add(&path->starts) = path->name.size;
    } else if (token->kind == JSON_KEY) {
        size_t start = path->name.size = path->starts.items[path->starts.count - 1];
        json_unescape(&path->name, token);
        if (path->name.size > MAX_PATH_BYTES)
            path->name.size = start > MAX_PATH_BYTES ? start : MAX_PATH_BYTES;
    } else if (token->kind == JSON_CLOSE) {
        path->starts.count--;
    }
}

void json_path_free(json_path *path) {
    buffer_free(&path->name);
    list_free(&path->starts);
}

bool json_name_is(span name, const char *word) {
    return name.size == strlen(word) && strncasecmp(word, (const char *)name.data, name.size) == 0;
}

pair_part json_pair_part(span name) {
    static const char *const KEYS[] = {[PART_VALUE] = "value",
                                       [PART_NAME] = "name",
                                       [PART_KEY] = "key",
                                       [PART_TAG] = "tag",
                                       [PART_METRIC] = "metric"};

    for (size_t part = PART_VALUE; part < COUNT_OF(KEYS); part++) {
        if (json_name_is(name, KEYS[part]))
            return (pair_part)part;
    }
    return PART_NONE;
}

bool json_read_number(const json_token *token, buffer *scratch, double *real, span *text) {
    *real = token->number;
    *text = (span){0};
    if (token->kind != JSON_STRING)
        return token->kind == JSON_NUMBER;

    /* With a decimal comma allowed, a list of devices such as "0,1" would be a number. */
    span string = json_string(token, scratch);
    cell_kind kind = cell_read(string, DECIMAL_POINT, real);
    if (kind == CELL_TEXT)
        *text = string;
    return kind == CELL_NUMBER;
}

static void release_name(json_row *open, rows *into) {
    if (open->name_column)
        rows_add_text(into, open->name_column, buffer_span(&open->name));
    open->name_column = NULL;
    open->name_part = PART_NONE;
}

void json_row_add(json_row *open, rows *into, column *of, pair_part part, const json_token *value) {
    double real;
    span text;
    bool is_number = json_read_number(value, &open->scratch, &real, &text);

    if (is_number && part == PART_VALUE && !open->value_column) {
        open->value_column = of;
        open->value = real;
    } else if (is_number && part != PART_VALUE) {
        rows_add(into, of, real);
    } else if (text.size && part >= PART_NAME && part > open->name_part) {
        release_name(open, into);
        open->name_column = of;
        open->name_part = part;
        open->name.size = 0;
        buffer_append(&open->name, text.data, text.size);
    } else if (text.size) {
        rows_add_text(into, of, text);
    }
}

void json_row_complete(json_row *open, rows *into, const char *prefix) {
    if (open->value_column && open->name_column) {
        open->scratch.size = 0;
        buffer_puts(&open->scratch, prefix ? prefix : "");
        buffer_append_buffer(&open->scratch, &open->name);
        open->value_column = rows_column(into, buffer_span(&open->scratch));
        open->name_column = NULL;
    }
    rows_add(into, open->value_column, open->value);
    open->value_column = NULL;
    release_name(open, into);
}

void json_row_free(json_row *open) {
    buffer_free(&open->name);
    buffer_free(&open->scratch);
}

void json_doubt_failure(rows *into, json_kind failure) {
    if (failure == JSON_TOO_DEEP)
        rows_doubt(into, "the JSON is nested deeper than the limit of %d levels", JSON_MAX_DEPTH);
    else
        rows_doubt(into, failure == JSON_INCOMPLETE ? "the JSON is cut short" : "this is not JSON");
}
