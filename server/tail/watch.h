/* inotify, reduced to what the tail needs. It only makes updates prompt: network file systems send
 * no events and watches run out, so a poll stands behind it, and every failure here is harmless.
 *
 * The kernel has one watch for a folder, however it is reached. Listeners share it, and it ends
 * with the last of them.
 */
#ifndef TAIL_WATCH_H
#define TAIL_WATCH_H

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
} watch_change;

typedef struct {
    watch_change change;
    const char *name; /* empty for WATCH_ITSELF */
    bool is_folder;
} watch_event;

/* Its owner sets the first two fields, zeroes the others, and does not move it. */
typedef struct listener {
    /* Must not start or stop any listener. `context` is that of watcher_read. */
    void (*hear)(void *owner, const watch_event *heard, void *context);
    void *owner;

    struct watch *source;
    struct listener *next, *previous;
    char *only_name;
} listener;

watcher watcher_open(void);

/* Every listener must have been stopped. */
void watcher_close(watcher *changes);

/* Hears of a folder and all that is directly in it. If that cannot be, the listener stays as it is,
 * so it learns when a folder that it may no longer watch is allowed again.
 */
void watcher_listen_in(watcher *changes, listener *ear, const char *folder_path);

/* Hears of the file that a path leads to, through links. If there is none, it hears when the first
 * missing name on the way appears.
 */
void watcher_listen_for(watcher *changes, listener *ear, const char *path);

/* Accepts a listener that was never started. */
void watcher_stop(watcher *changes, listener *ear);

/* Hands over the events that are waiting. Never blocks. Returns false if some were lost. */
bool watcher_read(watcher *changes, void *context);

#endif
