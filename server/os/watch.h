/* inotify, reduced to what the tail needs. It only makes updates prompt: network file systems send
 * no events and watches run out, so a poll stands behind it, and every failure here is harmless.
 *
 * The kernel has one watch for a folder, however it is reached. Our watches of that folder share
 * it, and it ends with the last of them.
 */
#ifndef OS_WATCH_H
#define OS_WATCH_H

#include "base/map.h"

typedef struct {
    int fd; /* -1 without inotify */
    bool has_warned;
    map watches; /* by number */
} watcher;

#define NO_WATCHER ((watcher){.fd = -1})

typedef enum {
    WATCH_WRITTEN, /* the named file's contents or permissions changed */
    WATCH_ADDED,   /* the name was created, or moved in */
    WATCH_REMOVED, /* the name was deleted, or moved out */
    WATCH_ITSELF,  /* the watched folder changed, moved or went */
} change_kind;

typedef struct {
    change_kind kind;
    const char *name; /* empty for WATCH_ITSELF */
    bool is_folder;
} file_change;

/* Its owner sets the first two fields, zeroes the others, and does not move it. */
typedef struct watch {
    /* Must not start or stop any watch. `context` is that of watcher_read. */
    void (*on_change)(void *owner, const file_change *changed, void *context);
    void *owner;

    struct kernel_watch *shared;
    struct watch *next, *previous;
    char *only_name;
} watch;

watcher watcher_open(void);

/* Every watch must have been stopped. */
void watcher_close(watcher *changes);

/* Watches a folder and all that is directly in it. If that cannot be, the watch stays as it is, so
 * its owner learns when a folder that was forbidden is allowed again.
 */
void watch_folder(watcher *changes, watch *watching, const char *folder_path);

/* Watches the file that a path leads to, through links. If there is none, it watches for the first
 * missing name on the way.
 */
void watch_file(watcher *changes, watch *watching, const char *path);

/* Accepts a watch that was never started. */
void watch_stop(watcher *changes, watch *watching);

/* Hands over the events that are waiting. Never blocks. Returns false if some were lost. */
bool watcher_read(watcher *changes, void *context);

#endif
