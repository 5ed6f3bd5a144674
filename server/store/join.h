/* A series that thousands of files or restarts have cut into short segments has a chunk for each,
 * and every query would walk them all. A join is a copy of the points of many such segments in full
 * chunks. query/joining.c makes them, and the series keeps them until its run is settled anew.
 */
#ifndef STORE_JOIN_H
#define STORE_JOIN_H

#include "store/batch.h"

/* Each stretch of segments has one for its superseded points, and then one for those that count.
 * Either may have no chunk.
 */
typedef struct {
    size_t first, count; /* of the segments; the count is 0 if it has the superseded points */
    chunk_list chunks;
    int64_t last_step;
} join;

typedef LIST(join) join_list;

/* Frees the list itself too. Accepts NULL. */
void joins_free(join_list *joins);

#endif
