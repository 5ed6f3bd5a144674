/* One line of JSON, as programs really write it, and the numbers in it. */
#ifndef RECORD_JSON_LINE_H
#define RECORD_JSON_LINE_H

#include <cjson/cJSON.h>

#include "base/buffer.h"

/* Returns NULL with the reason in `problem`, or with nothing there if the line is blank.
 *
 * What cJSON would refuse or round arrives as a string: a bare NaN or Infinity, and an integer of
 * 2^53 or more. Strings are clean text if the line is UTF-8.
 */
cJSON *json_line_parse(span line, buffer *problem);

/* These take a number in quotes too. The first also takes true, false and the non-finite words. */
bool json_line_real(const cJSON *item, double *real);
bool json_line_integer(const cJSON *item, int64_t *integer);

#endif
