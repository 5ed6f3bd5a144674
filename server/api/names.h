/* Tells a client that a name it asked for is not there, and what it may have meant. */
#ifndef API_NAMES_H
#define API_NAMES_H

#include "store/view.h"

/* Returns false, with the message in `problem`, if an exact run or tag matches nothing. */
bool names_check(store *data, const selection *which, buffer *problem);

/* Appends `; the nearest are "a", "b", "c"`, unless there are no candidates. */
void names_suggest(buffer *out, const char *wanted, const string_list *candidates);

#endif
