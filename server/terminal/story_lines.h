/* A trial's story as text: the evidence, what was found, and what to try. */
#ifndef TERMINAL_STORY_LINES_H
#define TERMINAL_STORY_LINES_H

#include "terminal/ranking.h"

/* How far in the rest of a long line stands, where there is no column to keep to. */
enum { CARRY_INDENT = 4 };

void story_lines_put(screen *out, const ranked *subject);

/* Only the line of what the story is about. */
void story_lines_put_lead(screen *out, const ranked *subject);

#endif
