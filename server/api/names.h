/* Tells a client that a name it asked for is not there, and what it may have meant. */
#ifndef API_NAMES_H
#define API_NAMES_H

#include "query/view.h"

/* Returns false, with the message in `problem`, if an exact run or tag matches nothing. */
bool names_check(store *data, const selection *which, buffer *problem);

#endif
