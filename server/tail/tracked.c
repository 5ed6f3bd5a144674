#include "tail/tracked.h"

#include "base/hash.h"
#include "base/memory.h"
#include "formats/table.h"

tracked *tracked_new(const char *name) {
    size_t size = strlen(name) + 1;
    tracked *item = must_zalloc(1, sizeof *item + size);

    memcpy(item->name, name, size);
    return item;
}

static void stop_watching_target(tracked *item, const tail_context *context) {
    if (item->target_watch)
        watch_stop(context->changes, item->target_watch);
    free(item->target_watch);
    item->target_watch = NULL;
}

void tracked_free(tracked *item, const tail_context *context) {
    if (!item)
        return;
    stop_watching_target(item, context);
    tracked_drop_file(item, context);
    candidate_free(item->as_text, context);
    free(item);
}

void tracked_on_change(tracked *item, tail_context *context, const file_change *changed) {
    if (changed->kind != WATCH_WRITTEN || changed->is_folder)
        item->is_stale = context->needs_walk = true;
    else if (item->task)
        pool_wake(context->workers, item->task);

    if (item->as_text) {
        item->as_text->is_checked = false;
        context->has_text_changes = true;
    }
    if (item->as_text && item->as_text->task)
        pool_wake(context->workers, item->as_text->task);
}

static void on_target_change(void *owner, const file_change *changed, void *context) {
    tracked_on_change(owner, context, changed);
}

static bool leads_to_folder(const tracked *item, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? S_ISDIR(status.st_mode) : item->is_folder && may_pass(errno);
}

void tracked_resolve(tracked *item, const tail_context *context, const char *path) {
    item->is_folder = leads_to_folder(item, path);
    if (item->is_folder || context->changes->fd < 0) {
        stop_watching_target(item, context);
        return;
    }

    if (!item->target_watch) {
        item->target_watch = must_alloc(sizeof *item->target_watch);
        *item->target_watch = (watch){.on_change = on_target_change, .owner = item};
    }
    watch_file(context->changes, item->target_watch, path);
    item->is_folder = leads_to_folder(item, path); /* it may have come before the watch did */
}

static void drop_job(tracked *item, const tail_context *context) {
    if (item->task)
        pool_drop(context->workers, item->task);
    item->task = NULL;
    item->seen = (sighting){0};
}

void tracked_drop_file(tracked *item, const tail_context *context) {
    drop_job(item, context);
    refusal_withdraw(&item->refused, context);
}

static void add_to_survey(const tail_context *context, const char *path, const char *run_name,
                          const stamp *now) {
    survey *into = context->surveyed;

    *list_add(&into->runs) = label_new(run_name);
    into->fingerprint = hash_bytes(into->fingerprint, span_of(path));
    if (name_filter_passes(&context->options->runs, run_name) || job_is_record(path))
        into->fingerprint =
            hash_bytes(into->fingerprint, (span){(const uint8_t *)now, sizeof *now});
}

static void follow(tracked *item, const tail_context *context, const char *path,
                   const char *run_name, stamp now) {
    bool may_differ = sighting_update(&item->seen, &now) || item->is_stale;

    if (context->surveyed)
        add_to_survey(context, path, run_name, &now);
    else if (!item->task)
        item->task = pool_add(context->workers,
                              reader_new(context->data, context->options, format_for_reading(path),
                                         path, run_name, now.size));
    else if (may_differ)
        pool_wake(context->workers, item->task);
    else
        pool_retry(context->workers, item->task);
    refusal_withdraw(&item->refused, context);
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

void tracked_check_file(tracked *item, const tail_context *context, const char *path,
                        const char *run_name) {
    struct stat status;
    int error = stat(path, &status) == 0 ? 0 : errno;

    /* After any other error the file is presumably still there, and its reader will report that. */
    if (error ? !is_absence(error) : S_ISREG(status.st_mode)) {
        follow(item, context, path, run_name, error ? (stamp){0} : stamp_of(&status));
    } else if (error ? item->is_link : !S_ISDIR(status.st_mode)) {
        const char *reason = error ? why_link_fails(error) : why_not_opened(status.st_mode);
        refusal_show(&item->refused, context, path, run_name, must_strdup(reason));
        drop_job(item, context);
    } else {
        tracked_drop_file(item, context);
    }
}
