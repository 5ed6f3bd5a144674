/* POSIX reports no changes of files, so the poll finds them all, as with --no-inotify. */
#include "os/watch.h"

watcher watcher_open(void) {
    return NO_WATCHER;
}

void watcher_close(watcher *changes) {
    (void)changes;
}

void watch_folder(watcher *changes, watch *watching, const char *folder_path) {
    (void)changes;
    (void)watching;
    (void)folder_path;
}

void watch_file(watcher *changes, watch *watching, const char *path) {
    (void)changes;
    (void)watching;
    (void)path;
}

void watch_stop(watcher *changes, watch *watching) {
    (void)changes;
    (void)watching;
}

bool watcher_read(watcher *changes, void *context) {
    (void)changes;
    (void)context;
    return true;
}
