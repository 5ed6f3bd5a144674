/* A table that is printed among other lines, as Ultralytics and fastai do: a header that begins
 * with the epoch or the step, and then a line of numbers for each.
 */
#ifndef FORMATS_TEXT_CONSOLE_TABLE_H
#define FORMATS_TEXT_CONSOLE_TABLE_H

#include "formats/text/console_facts.h"

enum { MAX_HEADER_BYTES = 512 };

/* It starts zeroed. */
typedef struct {
    uint8_t header[MAX_HEADER_BYTES];
    size_t header_size;
    size_t lines_left; /* how many other lines may pass before the table is taken to be over */
    printed_count last;
    bool awaits_scores; /* Ultralytics prints them after the epoch's bar */
} printed_table;

/* Returns whether the line is part of the table. */
bool table_read_line(printed_table *table, rows *into, span line, bool is_redrawn);

#endif
