/* One folder under a root, and those of its entries that may hold logs.
 *
 * It is listed once. After that an event costs only the entry that it names, so neither a sweep's
 * thousands of runs nor a folder of checkpoints is listed again for each newcomer.
 */
#ifndef TAIL_FOLDER_H
#define TAIL_FOLDER_H

#include "tail/tracked.h"

typedef LIST(tracked *) entry_list;

typedef struct folder {
    char *path;
    char *run_name;     /* clean text */
    entry_list entries; /* by name */
    sighting seen;
    watch watching;
    refusal *refused;
    bool is_stale; /* it must be listed again */
    bool has_events, has_settings;

    /* For the tree. */
    struct folder *parent; /* NULL for a root */
    bool is_excluded;
    int depth;           /* below its root */
    uint64_t visited_in; /* the last walk that came to its path */

    /* For the search for text logs. */
    const struct folder *home; /* that its logs count as lying in */
    bool has_events_within, is_barren, is_of_mlflow;
} folder;

/* Takes over both strings. */
folder *folder_new(char *path, char *run_name);
void folder_free(folder *place, const tail_context *context);

/* NULL if it has no entry of that name. */
const tracked *folder_find(const folder *place, const char *name);

/* Forgets all that it held, and stops watching. */
void folder_clear(folder *place, const tail_context *context);

/* Clears it, and says why. Takes over `reason`, as refusal_show does. */
void folder_refuse(folder *place, const tail_context *context, char *reason);

/* Looks at the stale entries, whose marks stay. In a poll, or if the folder had to be listed again,
 * it looks at all of them and returns true.
 */
bool folder_update(folder *place, const tail_context *context, bool is_poll);

#endif
