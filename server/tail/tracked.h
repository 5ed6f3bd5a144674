/* A name that is followed: a root, or a subfolder, log file or link in a folder. */
#ifndef TAIL_TRACKED_H
#define TAIL_TRACKED_H

#include "tail/candidate.h"

typedef struct {
    bool is_link, is_folder; /* the second is about where the link leads */
    bool is_stale;           /* an event has named it since the last walk */
    struct folder *inside;   /* set by the tree, which owns it */
    watch *target_watch;     /* on a target that is no folder, since no other watch tells of it */

    /* As a log file, it has one of these two at most. */
    job *task;
    refusal *refused;
    sighting seen;

    candidate *as_text; /* any other file, while it is searched for text logs */

    char name[];
} tracked;

tracked *tracked_new(const char *name);

/* Takes its points out of the store. Accepts NULL. */
void tracked_free(tracked *item, const tail_context *context);

/* For a link or a root: finds out whether it leads to a folder, and otherwise keeps a watch of its
 * own. */
void tracked_resolve(tracked *item, const tail_context *context, const char *path);

/* Starts, wakes or drops the job that reads it, by what is at the path now. */
void tracked_check_file(tracked *item, const tail_context *context, const char *path,
                        const char *run_name);
void tracked_drop_file(tracked *item, const tail_context *context);

/* Wakes its job after a write. Any other event leaves it stale. */
void tracked_on_change(tracked *item, tail_context *context, const file_change *changed);

#endif
