#include "tail/watch.h"

#include <errno.h>
#include <limits.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "tail/roots.h"

enum {
    ADDED = IN_CREATE | IN_MOVED_TO,
    REMOVED = IN_DELETE | IN_MOVED_FROM,
    WANTED = ADDED | REMOVED | IN_MODIFY | IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR,
    EVENT_BYTES = 16 * 1024,
    MAX_READS = 64, /* a whole queue's worth, after which a busy writer must not keep us here */
    MAX_LINKS = 40, /* as many as the kernel follows */
    MAX_CHASES = 8, /* of a path whose folders are being made just now */
};

typedef struct watch {
    int number;
    listener *first;
} watch;

static span key_of(const int *number) {
    return (span){(const uint8_t *)number, sizeof *number};
}

watcher watcher_open(void) {
    watcher changes = {.fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};

    if (changes.fd < 0)
        log_message("inotify is not available, so changes show at the next poll");
    return changes;
}

void watcher_close(watcher *changes) {
    if (changes->fd >= 0)
        close(changes->fd);
    map_free(&changes->watches);
    *changes = NO_WATCHER;
}

void watcher_stop(watcher *changes, listener *ear) {
    watch *source = ear->source;
    if (!source)
        return;

    *(ear->previous ? &ear->previous->next : &source->first) = ear->next;
    if (ear->next)
        ear->next->previous = ear->previous;
    free(ear->only_name);
    ear->only_name = NULL;
    ear->source = NULL;
    ear->next = ear->previous = NULL;

    if (!source->first) {
        inotify_rm_watch(changes->fd, source->number);
        map_remove(&changes->watches, key_of(&source->number));
        free(source);
    }
}

static void join(watcher *changes, listener *ear, int number) {
    watch *source = map_get(&changes->watches, key_of(&number));
    if (source && source == ear->source)
        return;

    watcher_stop(changes, ear);
    if (!source) {
        source = must_zalloc(1, sizeof *source);
        source->number = number;
        map_put(&changes->watches, key_of(&source->number), source);
    }
    ear->source = source;
    ear->next = source->first;
    if (ear->next)
        ear->next->previous = ear;
    source->first = ear;
}

/* Returns 0, or an errno. */
static int listen_in(watcher *changes, listener *ear, const char *path, const char *only_name) {
    int number = inotify_add_watch(changes->fd, path, WANTED);
    if (number >= 0) {
        join(changes, ear, number);
        free(ear->only_name);
        ear->only_name = only_name ? must_strdup(only_name) : NULL;
        return 0;
    }

    int error = errno;
    if (error == ENOSPC && !changes->has_warned) {
        log_message("out of inotify watches, so some changes show only at the next poll; "
                    "raise fs.inotify.max_user_watches to mend that");
        changes->has_warned = true;
    }
    return error;
}

void watcher_listen_in(watcher *changes, listener *ear, const char *folder_path) {
    if (changes->fd >= 0)
        listen_in(changes, ear, folder_path, NULL);
}

static void trim_slashes(char *path) {
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
}

/* Unlike realpath, this gets to the end of a link that dangles. The caller frees the result. */
static char *follow_links(const char *path) {
    char *at = must_strdup(path), target[PATH_MAX];
    ssize_t size;

    trim_slashes(at);
    for (int i = 0; i < MAX_LINKS && (size = readlink(at, target, sizeof target - 1)) > 0; i++) {
        char *parent = path_parent(at);
        target[size] = '\0';
        free(at);
        at = path_join(target[0] == '/' ? "." : parent, target);
        trim_slashes(at);
        free(parent);
    }
    return at;
}

/* Listens in the nearest folder above the path. Returns false if a nearer one has just appeared. */
static bool listen_above(watcher *changes, listener *ear, const char *path) {
    char *below = follow_links(path);
    bool was_missing = false;

    for (;;) {
        char *above = path_parent(below);
        int error = listen_in(changes, ear, above, path_last_name(below));
        bool is_out_of_reach = error == ENOENT || error == ENOTDIR || error == EACCES;

        if (!is_out_of_reach || strcmp(above, below) == 0) {
            bool has_appeared = was_missing && access(below, F_OK) == 0;
            free(above);
            free(below);
            return !has_appeared;
        }
        was_missing = error == ENOENT;
        free(below);
        below = above;
    }
}

void watcher_listen_for(watcher *changes, listener *ear, const char *path) {
    for (int i = 0; changes->fd >= 0 && i < MAX_CHASES; i++) {
        if (listen_above(changes, ear, path))
            return;
    }
}

static watch_change classify(const struct inotify_event *raw) {
    if (!raw->len)
        return WATCH_ITSELF;
    return raw->mask & ADDED ? WATCH_ADDED : raw->mask & REMOVED ? WATCH_REMOVED : WATCH_WRITTEN;
}

static void tell_listeners(const watcher *changes, const struct inotify_event *raw, void *context) {
    const watch *source = map_get(&changes->watches, key_of(&raw->wd));
    watch_event event = {classify(raw), raw->len ? raw->name : "", (raw->mask & IN_ISDIR) != 0};

    for (const listener *ear = source ? source->first : NULL; ear; ear = ear->next) {
        if (!ear->only_name || !raw->len || strcmp(ear->only_name, raw->name) == 0)
            ear->hear(ear->owner, &event, context);
    }
}

bool watcher_read(watcher *changes, void *context) {
    alignas(struct inotify_event) char bytes[EVENT_BYTES];
    bool is_complete = true;
    ssize_t size;

    if (changes->fd < 0)
        return true;
    for (int i = 0; i < MAX_READS && (size = read(changes->fd, bytes, sizeof bytes)) > 0; i++) {
        for (const char *at = bytes; at < bytes + size;) {
            const struct inotify_event *raw = (const struct inotify_event *)at;
            is_complete &= !(raw->mask & IN_Q_OVERFLOW);
            tell_listeners(changes, raw, context);
            at += sizeof *raw + raw->len;
        }
    }
    return is_complete;
}
