/* Writes JSON straight into a buffer, by the API's rules. It allocates nothing of its own, so what
 * it writes is whole unless the buffer has failed. It keeps every digit of a number, and NaN.
 *
 * Each function adds a member to the open object, or an item to the open array if `key` is NULL.
 * Keys and text must be clean.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/number.h"

typedef struct {
    buffer *out; /* borrowed; a stream may point it at another buffer for each piece */
    bool needs_comma;
} json;

static inline json json_into(buffer *out) {
    return (json){.out = out};
}

void json_open_object(json *to, const char *key);
void json_close_object(json *to);
void json_open_array(json *to, const char *key);
void json_close_array(json *to);

/* Writes the comma and the key. The caller then appends one JSON value to the buffer. */
buffer *json_begin_value(json *to, const char *key);

void json_add_null(json *to, const char *key);
void json_add_bool(json *to, const char *key, bool flag);
void json_add_text(json *to, const char *key, const char *text); /* NULL becomes null */
void json_add_count(json *to, const char *key, uint64_t count);
void json_add_step(json *to, const char *key, int64_t step);

/* A non-finite number becomes a string. */
void json_add_number(json *to, const char *key, number value);
void json_add_optional(json *to, const char *key, bool is_known, number value);

/* NaN means unknown here, and becomes null. */
void json_add_figure(json *to, const char *key, double figure);

/* Adds one string of any bytes, which it cleans: the lines, with line ends between them. */
void json_add_lines(json *to, const char *key, const span *lines, size_t count);

/* Appends a bare number, spelled as json_add_number does. */
void json_put_number(buffer *out, number value);

/* Appends any bytes to a string that is open. They must not end within a character. */
void json_put_unclean(buffer *out, span bytes);

#endif
