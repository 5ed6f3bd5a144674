/* Hints for a name that was misspelt. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "base/buffer.h"
#include "base/list.h"

/* Appends `; the nearest are "a", "b", "c"`, unless there are no candidates. */
void spelling_suggest(buffer *out, const char *wanted, const string_list *candidates);

#endif
