/* Tables that a training prints as it goes. */
#ifndef FORMATS_TEXT_CONSOLE_TABLES_H
#define FORMATS_TEXT_CONSOLE_TABLES_H

#include "formats/text/console_facts.h"

/* Stable-Baselines3's: lines of `| name | value |` between two rules. It starts zeroed. */
typedef struct {
    bool is_open;
    char group[MAX_PAIR_NAME_BYTES]; /* such as `rollout/`, for the indented names below it */
    printed_pairs pairs;
} printed_box;

/* Returns whether the line is part of a box. The rule that closes one makes its row. */
bool box_read_line(printed_box *box, rows *into, span line);

void box_free(printed_box *box);

#endif
