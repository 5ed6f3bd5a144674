#include "os/watch.h"

#include <errno.h>
#include <limits.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"

enum {
    ADDED = IN_CREATE | IN_MOVED_TO,
    REMOVED = IN_DELETE | IN_MOVED_FROM,
    WANTED = ADDED | REMOVED | IN_MODIFY | IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR,
    EVENT_BYTES = 16 * 1024,
    MAX_READS = 64, /* a whole queue's worth, after which a busy writer must not keep us here */
    MAX_LINKS = 40, /* as many as the kernel follows */
    MAX_CHASES = 8, /* of a path whose folders are being made just now */
};

typedef struct kernel_watch {
    int number;
    watch *first;
} kernel_watch;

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

void watch_stop(watcher *changes, watch *watching) {
    kernel_watch *shared = watching->shared;
    if (!shared)
        return;

    *(watching->previous ? &watching->previous->next : &shared->first) = watching->next;
    if (watching->next)
        watching->next->previous = watching->previous;
    free(watching->only_name);
    watching->only_name = NULL;
    watching->shared = NULL;
    watching->next = watching->previous = NULL;

    if (!shared->first) {
        inotify_rm_watch(changes->fd, shared->number);
        map_remove(&changes->watches, key_of(&shared->number));
        free(shared);
    }
}

static void join(watcher *changes, watch *watching, int number) {
    kernel_watch *shared = map_get(&changes->watches, key_of(&number));
    if (shared && shared == watching->shared)
        return;

    watch_stop(changes, watching);
    if (!shared) {
        shared = must_zalloc(1, sizeof *shared);
        shared->number = number;
        map_put(&changes->watches, key_of(&shared->number), shared);
    }
    watching->shared = shared;
    watching->next = shared->first;
    if (watching->next)
        watching->next->previous = watching;
    shared->first = watching;
}

/* Returns 0, or an errno. */
static int watch_in(watcher *changes, watch *watching, const char *path, const char *only_name) {
    int number = inotify_add_watch(changes->fd, path, WANTED);
    if (number >= 0) {
        join(changes, watching, number);
        free(watching->only_name);
        watching->only_name = only_name ? must_strdup(only_name) : NULL;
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

void watch_folder(watcher *changes, watch *watching, const char *folder_path) {
    if (changes->fd >= 0)
        watch_in(changes, watching, folder_path, NULL);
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

/* Watches the nearest folder above the path. Returns false if a nearer one has just appeared. */
static bool watch_above(watcher *changes, watch *watching, const char *path) {
    char *below = follow_links(path);
    bool was_missing = false;

    for (;;) {
        char *above = path_parent(below);
        int error = watch_in(changes, watching, above, path_last_name(below));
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

void watch_file(watcher *changes, watch *watching, const char *path) {
    for (int i = 0; changes->fd >= 0 && i < MAX_CHASES; i++) {
        if (watch_above(changes, watching, path))
            return;
    }
}

static change_kind classify(const struct inotify_event *raw) {
    if (!raw->len)
        return WATCH_ITSELF;
    return raw->mask & ADDED ? WATCH_ADDED : raw->mask & REMOVED ? WATCH_REMOVED : WATCH_WRITTEN;
}

static void tell_owners(const watcher *changes, const struct inotify_event *raw, void *context) {
    const kernel_watch *shared = map_get(&changes->watches, key_of(&raw->wd));
    file_change event = {classify(raw), raw->len ? raw->name : "", (raw->mask & IN_ISDIR) != 0};

    for (const watch *watching = shared ? shared->first : NULL; watching;
         watching = watching->next) {
        if (!watching->only_name || !raw->len || strcmp(watching->only_name, raw->name) == 0)
            watching->on_change(watching->owner, &event, context);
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
            tell_owners(changes, raw, context);
            at += sizeof *raw + raw->len;
        }
    }
    return is_complete;
}
