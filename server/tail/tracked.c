#include "tail/tracked.h"

#include "base/hash.h"
#include "base/memory.h"

tracked *tracked_new(const char *name) {
    size_t size = strlen(name) + 1;
    tracked *item = must_zalloc(1, sizeof *item + size);

    memcpy(item->name, name, size);
    return item;
}

static void end_lookout(tracked *item, const follow_tools *tools) {
    if (item->lookout)
        watcher_stop(tools->changes, item->lookout);
    free(item->lookout);
    item->lookout = NULL;
}

void tracked_free(tracked *item, const follow_tools *tools) {
    if (!item)
        return;
    end_lookout(item, tools);
    tracked_drop_file(item, tools);
    free(item);
}

void tracked_hear(tracked *item, follow_tools *tools, const watch_event *heard) {
    if (heard->change != WATCH_WRITTEN || heard->is_folder)
        item->is_stale = tools->needs_walk = true;
    else if (item->task)
        pool_wake(tools->workers, item->task);
}

static void hear_of_target(void *owner, const watch_event *heard, void *tools) {
    tracked_hear(owner, tools, heard);
}

static bool leads_to_folder(const tracked *item, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? S_ISDIR(status.st_mode) : item->is_folder && may_pass(errno);
}

void tracked_resolve(tracked *item, const follow_tools *tools, const char *path) {
    item->is_folder = leads_to_folder(item, path);
    if (item->is_folder || tools->changes->fd < 0) {
        end_lookout(item, tools);
        return;
    }

    if (!item->lookout) {
        item->lookout = must_alloc(sizeof *item->lookout);
        *item->lookout = (listener){.hear = hear_of_target, .owner = item};
    }
    watcher_listen_for(tools->changes, item->lookout, path);
    item->is_folder = leads_to_folder(item, path); /* it may have come before the watch did */
}

static void drop_job(tracked *item, const follow_tools *tools) {
    if (item->task)
        pool_drop(tools->workers, item->task);
    item->task = NULL;
    item->seen = (sighting){0};
}

void tracked_drop_file(tracked *item, const follow_tools *tools) {
    drop_job(item, tools);
    refusal_withdraw(&item->refused, tools);
}

static void add_to_fingerprint(const follow_tools *tools, const char *path, const char *run_name,
                               const stamp *now) {
    *tools->fingerprint = hash_bytes(*tools->fingerprint, span_of(path));
    if (name_filter_passes(&tools->options->runs, run_name))
        *tools->fingerprint =
            hash_bytes(*tools->fingerprint, (span){(const uint8_t *)now, sizeof *now});
}

static void follow(tracked *item, const follow_tools *tools, const char *path, const char *run_name,
                   stamp now) {
    bool may_differ = sighting_update(&item->seen, &now) || item->is_stale;

    if (tools->fingerprint)
        add_to_fingerprint(tools, path, run_name, &now);
    else if (!item->task)
        item->task = pool_add(tools->workers,
                              reader_new(tools->data, tools->options, path, run_name, now.size));
    else if (may_differ)
        pool_wake(tools->workers, item->task);
    else
        pool_retry(tools->workers, item->task);
    refusal_withdraw(&item->refused, tools);
}

/* Opening a pipe would let a blocked writer go on, and opening a device can do anything. */
static const char *why_not_opened(mode_t mode) {
    if (S_ISFIFO(mode))
        return "is a pipe, not a regular file";
    return S_ISSOCK(mode) ? "is a socket, not a regular file" : "is a device, not a regular file";
}

static const char *why_link_fails(int error) {
    return error == ELOOP ? "is a link that leads in a circle" : "is a link that leads nowhere";
}

void tracked_check_file(tracked *item, const follow_tools *tools, const char *path,
                        const char *run_name) {
    struct stat status;
    int error = stat(path, &status) == 0 ? 0 : errno;

    /* After any other error the file is presumably still there, and its reader will report that. */
    if (error ? !is_absence(error) : S_ISREG(status.st_mode)) {
        follow(item, tools, path, run_name, error ? (stamp){0} : stamp_of(&status));
    } else if (error ? item->is_link : !S_ISDIR(status.st_mode)) {
        const char *reason = error ? why_link_fails(error) : why_not_opened(status.st_mode);
        refusal_show(&item->refused, tools, path, run_name, must_strdup(reason));
        drop_job(item, tools);
    } else {
        tracked_drop_file(item, tools);
    }
}
