/* How a JSON object becomes a row, whether it is a line of its own or an item of a document. */
#ifndef FORMATS_TEXT_JSON_ROW_H
#define FORMATS_TEXT_JSON_ROW_H

#include "base/json_scan.h"
#include "formats/text/rows.h"

/* The name of the value at hand: the keys that lead to it, joined by `/`. It starts zeroed. */
typedef struct {
    buffer name;
    LIST(size_t) starts; /* where the key of each open object begins in the name */
} json_path;

/* Follows an opening, a key or a closing. Leave out arrays, and all that is in them. */
void json_path_follow(json_path *path, const json_token *token);

void json_path_free(json_path *path);

static inline span json_path_name(json_path *path) {
    return (span){(const uint8_t *)buffer_text(&path->name), path->name.size};
}

/* In {"name": "loss", "value": 0.5}, two keys make one value. Of several that may give its name,
 * the last one here does.
 */
typedef enum { PART_NONE, PART_VALUE, PART_NAME, PART_KEY, PART_TAG, PART_METRIC } pair_part;

pair_part json_pair_part(span name);

/* What the open row holds back until its end. It starts zeroed. */
typedef struct {
    column *name_column, *value_column; /* NULL until the row has that part */
    pair_part name_part;
    buffer name, scratch;
    double value;
} json_row;

/* Reads a number, bare or in quotes. Other strings give their text, and the rest give neither. */
bool json_read_number(const json_token *token, buffer *scratch, double *real, span *text);

/* Passes over all but numbers and strings. */
void json_row_add(json_row *open, rows *into, column *of, pair_part part, const json_token *value);

/* Adds what was held back, with the prefix, if any, before its name. Call it before rows_end or
 * rows_drop. */
void json_row_complete(json_row *open, rows *into, const char *prefix);

void json_row_free(json_row *open);

/* Whether the name is that word, in any case. */
bool json_name_is(span name, const char *word);

/* Says why the scanner stopped. */
void json_doubt_failure(rows *into, json_kind failure);

#endif
