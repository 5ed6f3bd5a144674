#include "tail/watch.h"

#include <errno.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/log.h"

enum {
    ADDED = IN_CREATE | IN_MOVED_TO,
    REMOVED = IN_DELETE | IN_MOVED_FROM,
    WANTED = ADDED | REMOVED | IN_MODIFY | IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF,
    EVENT_BYTES = 16 * 1024,
    MAX_READS = 64, /* a whole queue's worth, after which a busy writer must not keep us here */
};

watcher watcher_open(void) {
    watcher changes = {.fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};

    if (changes.fd < 0)
        log_message("inotify is not available, so changes show at the next poll");
    return changes;
}

void watcher_close(watcher *changes) {
    if (changes->fd >= 0)
        close(changes->fd);
    changes->fd = -1;
}

int watcher_add(watcher *changes, const char *path) {
    if (changes->fd < 0)
        return NO_WATCH;

    int watch = inotify_add_watch(changes->fd, path, WANTED);
    if (watch < 0 && errno == ENOSPC && !changes->has_warned) {
        log_message("out of inotify watches, so some changes show only at the next poll; "
                    "raise fs.inotify.max_user_watches to mend that");
        changes->has_warned = true;
    }
    return watch < 0 ? NO_WATCH : watch;
}

void watcher_remove(watcher *changes, int watch) {
    if (changes->fd >= 0 && watch != NO_WATCH)
        inotify_rm_watch(changes->fd, watch);
}

static watch_change classify(const struct inotify_event *raw) {
    if (raw->mask & IN_Q_OVERFLOW)
        return WATCH_OVERFLOW;
    if (!raw->len)
        return WATCH_ITSELF;
    return raw->mask & ADDED ? WATCH_ADDED : raw->mask & REMOVED ? WATCH_REMOVED : WATCH_WRITTEN;
}

void watcher_read(watcher *changes, void (*handle)(void *, const watch_event *), void *context) {
    alignas(struct inotify_event) char bytes[EVENT_BYTES];
    ssize_t size;

    for (int i = 0; i < MAX_READS && (size = read(changes->fd, bytes, sizeof bytes)) > 0; i++) {
        for (const char *at = bytes; at < bytes + size;) {
            const struct inotify_event *raw = (const struct inotify_event *)at;
            watch_event event = {raw->wd, classify(raw), raw->len ? raw->name : "",
                                 (raw->mask & IN_ISDIR) != 0};
            handle(context, &event);
            at += sizeof *raw + raw->len;
        }
    }
}
