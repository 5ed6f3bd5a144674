/* The boxed tables that Stable-Baselines3 and its kin print, each of which is one row. */
#ifndef FORMATS_TEXT_CONSOLE_BOXES_H
#define FORMATS_TEXT_CONSOLE_BOXES_H

#include "formats/text/console_facts.h"

/* Lines of `| name | value |` between two rules. It starts zeroed. */
typedef struct {
    bool is_open;
    char group[MAX_PAIR_NAME_BYTES]; /* such as `rollout/`, for the indented names below it */
    printed_pairs pairs;
} printed_box;

/* Returns whether the line is part of a box. The rule that closes one makes its row. */
bool box_read_line(printed_box *box, rows *into, span line);

void box_free(printed_box *box);

#endif
