/* JSON by the API's rules. cJSON builds the structure and escapes the text, but its numbers lose
 * digits and NaN, so those are printed here and added as raw items.
 */
#ifndef API_JSON_H
#define API_JSON_H

#include <cjson/cJSON.h>

#include "base/number.h"

/* Appends the tree, and deletes it. */
void json_print(buffer *out, cJSON *tree);

/* Appends an object without its closing brace, so that the caller can stream more members. */
void json_print_open(buffer *out, cJSON *object);

/* Appends the members of an object that has some, to an object that is already open. */
void json_print_members(buffer *out, cJSON *object);

/* These append one value. A non-finite number becomes a string. */
void json_put_number(buffer *out, number value);
void json_put_figure(buffer *out, double figure); /* NaN means unknown, and becomes null */

/* These add a member to an object, or an item to an array if `key` is NULL. A key must outlive the
 * tree. Text must be clean, and NULL becomes null.
 */
cJSON *json_add(cJSON *parent, const char *key, cJSON *item);
void json_add_text(cJSON *parent, const char *key, const char *text);
void json_add_bool(cJSON *parent, const char *key, bool flag);
void json_add_count(cJSON *parent, const char *key, uint64_t count);
void json_add_number(cJSON *parent, const char *key, number value);
void json_add_optional(cJSON *parent, const char *key, bool is_known, number value);
void json_add_figure(cJSON *parent, const char *key, double figure);

#endif
