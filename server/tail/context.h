/* What following files takes, as the tree hands it down to its folders and their entries. */
#ifndef TAIL_CONTEXT_H
#define TAIL_CONTEXT_H

#include <stdatomic.h>

#include "os/watch.h"
#include "tail/pool.h"

/* What a walk learns without opening a file. */
typedef struct {
    uint64_t fingerprint;
    label_list runs;      /* one for each file */
    bool lists_text_logs; /* for which it does open them */
} survey;

/* All pointers are borrowed. */
typedef struct {
    const tail_options *options;
    store *data;
    pool *workers;
    watcher *changes;
    survey *surveyed; /* if set, what is found is only added to this, with no store or pool */
    const atomic_bool *is_abandoned;
    bool has_text_changes; /* they need a walk too, but can wait longer */
    bool needs_walk;       /* set by the owners of watches, when they mark something stale */
} tail_context;

#endif
