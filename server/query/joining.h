/* Makes the joins of store/join.h. They follow from the view alone, so a server that has followed a
 * run answers as one that has just loaded it.
 */
#ifndef QUERY_JOINING_H
#define QUERY_JOINING_H

#include "query/view.h"
#include "store/join.h"

/* A series with fewer segments is as quickly read as it is. */
enum { MIN_SEGMENTS_TO_JOIN = 64 };

/* For a whole view of scalars. The list may be empty. It opens chunks, so hold no lock. */
join_list *joins_make(const series_view *view, budget *memory);

#endif
