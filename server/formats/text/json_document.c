/* A file that is one JSON document. Its rows are either the objects of an array, or are spread over
 * lists (json_lists.h). It is read a token at a time, so that the text is never held whole.
 */
#include <stdio.h>

#include "formats/text/json_lists.h"
#include "formats/text/json_row.h"
#include "formats/text/syntax.h"
#include "formats/text/trainer_state.h"

/* A token is scanned anew each time that more of it arrives. */
enum { MAX_TOKEN_MEGABYTES = 1, MAX_TOKEN_BYTES = MAX_TOKEN_MEGABYTES << 20 };

typedef enum {
    AT_START,
    IN_OBJECT,        /* outside any array */
    AT_FIRST_ITEM,    /* which tells what the array holds */
    IN_LIST,          /* an array of scalars */
    IN_NUMBERED_LIST, /* an object with the keys "0", "1" and so on, as pandas writes a column */
    IN_TABLE,         /* an array of objects */
    PAST_END,
    GIVEN_UP,
} place;

/* The array whose objects are rows. */
typedef struct {
    json_path path; /* within the open row */
    json_row open;
    const char *prefix; /* of the names of its values, such as `val/`, or NULL */
    bool is_trainer_state;
    bool is_on_trial; /* until its first row shows whether it is a log */
    bool is_extra;    /* another has given the rows, and its key names no other split */
} table;

typedef struct {
    json_scanner scanner;
    place at;
    unsigned skipped_depth; /* if not 0, all is passed over until that level closes */
    json_path path;
    bool is_at_first_key, has_table_rows, has_doubted_line;
    table objects;
    json_lists lists;
    buffer scratch;
} document;

static void give_up(document *self, rows *into) {
    rows_drop(into);
    json_lists_free(&self->lists);
    self->at = GIVEN_UP;
}

/* Passes over the rest of the array that is open outside any other. */
static void skip_array(document *self) {
    unsigned depth = (unsigned)self->path.starts.count + 1;

    self->skipped_depth = self->scanner.depth >= depth ? depth : 0;
    self->at = IN_OBJECT;
}

/* Rows of objects */

static bool has_step_or_metric(const row *made) {
    for (size_t i = 0; i < made->fields.count; i++) {
        const column *of = made->fields.items[i].of;
        if (of->step_rank || column_is_metric(of))
            return true;
    }
    return false;
}

static void end_table_row(document *self, rows *into) {
    table *objects = &self->objects;

    json_row_complete(&objects->open, into, objects->prefix);
    if (objects->is_on_trial && into->open.fields.count) {
        bool is_log = has_step_or_metric(&into->open);
        if (is_log && objects->is_extra)
            rows_doubt(into, "\"%s\" is left out, as an earlier array has the file's rows",
                       buffer_text(&self->path.name));
        if (!is_log || objects->is_extra) {
            rows_drop(into);
            skip_array(self);
            return;
        }
        objects->is_on_trial = false;
    }

    self->has_table_rows |= into->open.fields.count > 0;
    rows_end(into);
}

static column *table_column(document *self, rows *into, span name) {
    if (self->objects.is_trainer_state)
        return trainer_state_column(into, name, &self->scratch);

    column *plain = rows_column(into, name);
    if (!self->objects.prefix || !plain || plain->use != COLUMN_VALUE ||
        split_is_held_out(plain->meaning.split))
        return plain;

    self->scratch.size = 0;
    buffer_printf(&self->scratch, "%s%s", self->objects.prefix, plain->name);
    return rows_column(into, buffer_span(&self->scratch));
}

static void add_table_value(document *self, rows *into, const json_token *token) {
    table *objects = &self->objects;
    span name = json_path_name(&objects->path);
    pair_part part = objects->is_trainer_state ? PART_NONE : json_pair_part(name);

    json_row_add(&objects->open, into, table_column(self, into, name), part, token);
}

static void take_in_table(document *self, rows *into, const json_token *token) {
    json_path *path = &self->objects.path;

    if (token->kind == JSON_ARRAY) {
        self->skipped_depth = self->scanner.depth;
    } else if (json_is_scalar(token->kind)) {
        if (path->starts.count && token->kind <= JSON_NUMBER)
            add_table_value(self, into, token);
    } else if (token->kind == JSON_CLOSE && !path->starts.count) {
        self->at = IN_OBJECT;
    } else {
        json_path_follow(path, token);
        if (!path->starts.count)
            end_table_row(self, into);
    }
}

static void open_table(document *self) {
    table *objects = &self->objects;
    bool has_key = self->path.starts.count;
    span key = json_path_name(&self->path);
    data_split split = split_of_folder(buffer_text(&self->path.name));

    objects->prefix = split == SPLIT_VALIDATION ? "val/" : split == SPLIT_TEST ? "test/" : NULL;
    objects->is_trainer_state = span_equal(key, span_of(TRAINER_STATE_HISTORY));
    objects->is_extra = self->has_table_rows && !split;
    objects->is_on_trial = has_key && (!objects->is_trainer_state || objects->is_extra);
    self->at = IN_TABLE;
}

/* Lists */

static void open_list(document *self, rows *into, span name, place kind) {
    self->at = kind;
    if (!json_lists_open(&self->lists, into, name))
        give_up(self, into);
}

static void take_in_list(document *self, rows *into, const json_token *token) {
    if (token->kind == JSON_CLOSE) {
        json_lists_close(&self->lists);
        self->at = IN_OBJECT;
    } else if (!json_is_scalar(token->kind)) {
        json_lists_reject(&self->lists, "it holds more than numbers");
        skip_array(self);
    } else if (!json_lists_add(&self->lists, into, token)) {
        give_up(self, into);
    }
}

static void take_first_item(document *self, rows *into, const json_token *token) {
    if (token->kind == JSON_OBJECT && self->path.starts.count <= 2) {
        open_table(self);
        take_in_table(self, into, token);
    } else if (json_is_scalar(token->kind) && self->path.starts.count && !self->has_table_rows) {
        open_list(self, into, json_path_name(&self->path), IN_LIST);
        if (self->at == IN_LIST)
            take_in_list(self, into, token);
    } else {
        skip_array(self);
    }
}

/* Objects */

/* The name of the innermost open object, which is empty for the outermost. */
static span object_name(document *self) {
    size_t start = self->path.starts.items[self->path.starts.count - 1];

    return (span){json_path_name(&self->path).data, start ? start - 1 : 0};
}

static bool has_key_numbered(document *self, size_t position) {
    span key = span_after(json_path_name(&self->path),
                          self->path.starts.items[self->path.starts.count - 1]);
    char digits[24];

    snprintf(digits, sizeof digits, "%zu", position);
    return span_equal(key, span_of(digits));
}

static void take_scalar(document *self, rows *into, const json_token *token) {
    if (self->is_at_first_key && object_name(self).size && !self->has_table_rows &&
        has_key_numbered(self, 0)) {
        open_list(self, into, object_name(self), IN_NUMBERED_LIST);
        if (self->at == IN_NUMBERED_LIST)
            take_in_list(self, into, token);
    } else {
        self->lists.lone_numbers += token->kind == JSON_NUMBER;
        trainer_state_add_setting(into, json_path_name(&self->path), token);
    }
}

static void take_in_object(document *self, rows *into, const json_token *token) {
    /* This key wraps the lists, and is no part of their names. */
    if (token->kind == JSON_OBJECT && json_name_is(json_path_name(&self->path), "history"))
        self->path.name.size = 0;

    json_path_follow(&self->path, token);
    self->at = token->kind == JSON_ARRAY ? AT_FIRST_ITEM : IN_OBJECT;
    if (json_is_scalar(token->kind))
        take_scalar(self, into, token);
    if (token->kind != JSON_KEY)
        self->is_at_first_key = token->kind == JSON_OBJECT;
}

static void take_in_numbered_list(document *self, rows *into, const json_token *token) {
    if (token->kind == JSON_KEY) {
        json_path_follow(&self->path, token);
    } else if (token->kind == JSON_CLOSE) {
        json_lists_close(&self->lists);
        take_in_object(self, into, token);
    } else if (json_is_scalar(token->kind) &&
               has_key_numbered(self, json_lists_count(&self->lists))) {
        take_in_list(self, into, token);
    } else {
        json_lists_reject(&self->lists, "it is not numbers under the keys 0, 1, 2 and so on");
        take_in_object(self, into, token);
    }
}

/* The document */

static void end_document(document *self, rows *into) {
    if (!self->has_table_rows)
        json_lists_yield(&self->lists, into);
    json_lists_free(&self->lists);
    self->at = PAST_END;
}

static void take_token(document *self, rows *into, const json_token *token) {
    static void (*const TAKERS[])(document *, rows *, const json_token *) = {
        [AT_START] = take_in_object,
        [IN_OBJECT] = take_in_object,
        [AT_FIRST_ITEM] = take_first_item,
        [IN_LIST] = take_in_list,
        [IN_NUMBERED_LIST] = take_in_numbered_list,
        [IN_TABLE] = take_in_table,
    };

    if (!self->skipped_depth)
        TAKERS[self->at](self, into, token);
    else if (self->scanner.depth < self->skipped_depth)
        self->skipped_depth = 0;

    if (!self->scanner.depth && self->at != GIVEN_UP)
        end_document(self, into);
}

/* Returns false if it needs more text. */
static bool read_token(document *self, rows *into, span *text) {
    size_t size = text->size < MAX_TOKEN_BYTES ? text->size : MAX_TOKEN_BYTES;
    span rest = {text->data, size};
    json_token token = json_scan(&self->scanner, &rest);

    *text = span_after(*text, size - rest.size);
    into->lines_ended += self->scanner.line_feeds;
    self->scanner.line_feeds = 0;

    /* A lone word is wrong here, however it goes on. */
    if (self->at == AT_START && token.kind != JSON_OBJECT && token.kind != JSON_ARRAY &&
        (token.kind != JSON_INCOMPLETE || rest.size))
        token.kind = JSON_WRONG;

    if (!json_has_failed(token.kind)) {
        take_token(self, into, &token);
        return true;
    }
    if (token.kind == JSON_INCOMPLETE && rest.size < MAX_TOKEN_BYTES)
        return size == MAX_TOKEN_BYTES;

    if (token.kind == JSON_INCOMPLETE)
        rows_doubt(into, "a value is longer than the limit of %d MB", MAX_TOKEN_MEGABYTES);
    else
        json_doubt_failure(into, token.kind);
    give_up(self, into);
    return true;
}

/* Each further line is a doubt, which tells JSON Lines from a document with one stray line. */
static void read_past_end(document *self, rows *into, span text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\n') {
            rows_end_line(into);
            self->has_doubted_line = false;
        } else if (text.data[i] > ' ' && !self->has_doubted_line) {
            rows_doubt(into, "this follows the end of the JSON document");
            self->has_doubted_line = true;
        }
    }
}

static size_t read_text(void *state, const layout *shape, rows *into, span text) {
    document *self = state;
    span rest = text;

    (void)shape;
    while (self->at < PAST_END) {
        if (!rest.size || !read_token(self, into, &rest))
            return text.size - rest.size;
    }
    if (self->at == PAST_END)
        read_past_end(self, into, rest);
    return text.size;
}

static void peek(void *state, rows *into) {
    document *self = state;

    rows_drop(into);
    end_document(self, into);
}

static void free_state(void *state) {
    document *self = state;

    json_path_free(&self->path);
    json_path_free(&self->objects.path);
    json_row_free(&self->objects.open);
    json_lists_free(&self->lists);
    buffer_free(&self->scratch);
}

const syntax json_document_syntax = {
    .state_size = sizeof(document), .free_state = free_state, .read = read_text, .peek = peek};
