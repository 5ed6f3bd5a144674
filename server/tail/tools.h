/* What following files takes, as the tree hands it down to its folders and their entries. */
#ifndef TAIL_TOOLS_H
#define TAIL_TOOLS_H

#include "tail/pool.h"
#include "tail/watch.h"

/* All pointers are borrowed. */
typedef struct {
    const tail_options *options;
    store *data;
    pool *workers;
    watcher *changes;
    uint64_t *fingerprint; /* if set, what is found is only added to this, with no store or pool */
    bool needs_walk;       /* set by listeners, when they mark something stale */
} follow_tools;

#endif
