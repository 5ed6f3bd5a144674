/* inotify, reduced to what the tail needs. It only makes updates prompt: network file systems send
 * no events and watches run out, so a poll stands behind it, and every failure here is harmless.
 */
#ifndef TAIL_WATCH_H
#define TAIL_WATCH_H

#include <stdbool.h>

enum { NO_WATCH = -1 };

typedef struct {
    int fd; /* -1 without inotify */
    bool has_warned;
} watcher;

#define NO_WATCHER ((watcher){.fd = -1})

typedef enum {
    WATCH_WRITTEN,  /* the named file's contents or permissions changed */
    WATCH_ADDED,    /* the name was created, or moved in */
    WATCH_REMOVED,  /* the name was deleted, or moved out */
    WATCH_ITSELF,   /* the watched thing changed, moved or went */
    WATCH_OVERFLOW, /* events were lost */
} watch_change;

typedef struct {
    int watch;
    watch_change change;
    const char *name; /* empty for the last two */
    bool is_folder;
} watch_event;

watcher watcher_open(void);
void watcher_close(watcher *changes);

/* Follows symbolic links. The same file or folder always gets the same number. */
int watcher_add(watcher *changes, const char *path);
void watcher_remove(watcher *changes, int watch);

/* Hands over the events that are waiting. Never blocks. */
void watcher_read(watcher *changes, void (*handle)(void *, const watch_event *), void *context);

#endif
