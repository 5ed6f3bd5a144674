/* What `tailboard status` shows: a row for each run, and more for its tags while there is room. */
#ifndef TERMINAL_TABLE_H
#define TERMINAL_TABLE_H

#include "terminal/ranking.h"

/* Fits the screen's columns and rows, and says how many runs that left out. */
void table_draw(screen *out, store *data, const role_overrides *roles, const ranking *runs);

#endif
