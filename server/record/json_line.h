/* One line of JSON, as programs really write it, and the numbers in it. */
#ifndef RECORD_JSON_LINE_H
#define RECORD_JSON_LINE_H

#include <cjson/cJSON.h>

#include "base/buffer.h"

#define JSON_LINE_EXPECTED "a line must be one JSON object, such as {\"step\": 3, \"loss\": 0.25}"

/* Returns NULL with the reason in `problem`, which starts empty and stays so if the line is blank.
 *
 * json_scan.h does the reading, and cJSON only holds the tree. These arrive as strings: a bare NaN
 * or Infinity, an integer of 2^53 or more, and a number of over 63 bytes. Strings are clean text.
 */
cJSON *json_line_parse(span line, buffer *problem);

/* These take a number in quotes too. The first also takes true, false and the non-finite words. */
bool json_line_real(const cJSON *item, double *real);
bool json_line_integer(const cJSON *item, int64_t *integer);

#endif
