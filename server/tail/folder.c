#include "tail/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "tail/roots.h"

/* File times can be this coarse, so a second change this soon may leave the stamp as it was. */
static const double STAMP_RESOLUTION_S = 2;

static void add_to_fingerprint(const follow_tools *tools, const char *path, const char *run_name,
                               const stamp *now) {
    *tools->fingerprint = hash_bytes(*tools->fingerprint, span_of(path));
    if (name_filter_passes(&tools->options->runs, run_name))
        *tools->fingerprint =
            hash_bytes(*tools->fingerprint, (span){(const uint8_t *)now, sizeof *now});
}

void followed_file_check(followed_file *file, const follow_tools *tools, const char *path,
                         const char *run_name) {
    struct stat status;
    bool failed = stat(path, &status) != 0;

    /* After any other error the file is presumably still there, and its reader will report that. */
    if (failed ? errno == ENOENT || errno == ENOTDIR || errno == ELOOP : !S_ISREG(status.st_mode)) {
        followed_file_drop(file, tools);
        return;
    }

    stamp now = failed ? (stamp){0} : stamp_of(&status);
    if (tools->fingerprint)
        add_to_fingerprint(tools, path, run_name, &now);
    else if (!file->task)
        file->task = pool_add(tools->workers,
                              reader_new(tools->data, tools->options, path, run_name, now.size));
    else if (stamp_equal(&now, &file->seen))
        pool_retry(tools->workers, file->task);
    else
        pool_wake(tools->workers, file->task);
    file->seen = now;
}

void followed_file_drop(followed_file *file, const follow_tools *tools) {
    if (file->task)
        pool_drop(tools->workers, file->task);
    *file = (followed_file){0};
}

folder *folder_new(const char *path, const char *run_name) {
    folder *place = must_alloc(sizeof *place);

    *place = (folder){.path = must_strdup(path),
                      .run_name = must_strdup(run_name),
                      .is_stale = true,
                      .watch = NO_WATCH};
    return place;
}

static void entries_free(entry_list *entries, const follow_tools *tools) {
    for (size_t i = 0; i < entries->count; i++) {
        followed_file_drop(&entries->items[i].file, tools);
        free(entries->items[i].name);
    }
    list_free(entries);
}

void folder_free(folder *place, const follow_tools *tools) {
    entries_free(&place->entries, tools);
    free(place->path);
    free(place->run_name);
    free(place);
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const folder_entry *)entry)->name);
}

static int compare_entries(const void *left, const void *right) {
    return compare_name(((const folder_entry *)left)->name, right);
}

static folder_entry *find_entry(const entry_list *entries, const char *name) {
    if (!entries->count)
        return NULL;
    return bsearch(name, entries->items, entries->count, sizeof *entries->items, compare_name);
}

static int type_at(DIR *listing, const char *name, int flags) {
    struct stat status;
    bool is_there = fstatat(dirfd(listing), name, &status, flags) == 0;
    return is_there ? (int)IFTODT(status.st_mode) : DT_UNKNOWN;
}

/* Most file systems give the type with the name, so a folder of checkpoints costs no stat. */
static void add_entry(entry_list *entries, DIR *listing, const struct dirent *found) {
    const char *name = found->d_name;
    int type = found->d_type;

    if (type == DT_UNKNOWN)
        type = type_at(listing, name, AT_SYMLINK_NOFOLLOW);
    bool is_link = type == DT_LNK;
    if (is_link)
        type = type_at(listing, name, 0);

    folder_entry entry = {.may_be_folder = type == DT_DIR || type == DT_UNKNOWN,
                          .may_be_file = type != DT_DIR && is_event_file_name(name),
                          .is_link = is_link};
    if (entry.may_be_folder || entry.may_be_file) {
        entry.name = must_strdup(name);
        *list_add(entries) = entry;
    }
}

/* Returns 0, or an errno. */
static int read_entries(const char *path, entry_list *entries) {
    DIR *listing = opendir(path);
    if (!listing)
        return errno;

    const struct dirent *found;
    for (errno = 0; (found = readdir(listing)); errno = 0) {
        if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0)
            add_entry(entries, listing, found);
    }
    int error = errno;
    closedir(listing);
    list_sort(entries, compare_entries);
    return error;
}

void folder_list(folder *place, const follow_tools *tools) {
    entry_list fresh = {0};
    int error = read_entries(place->path, &fresh);
    bool is_gone = error == ENOENT || error == ENOTDIR;

    if (error && error != place->error && !is_gone)
        log_message("cannot list %s: %s", place->path, strerror(error));
    place->error = error;
    place->is_stale = false;
    place->is_unsettled =
        error || fabs(clock_wall_s() - (double)place->seen.changed_s) < STAMP_RESOLUTION_S + 1;

    /* An error that may pass, such as a lack of descriptors, must not cost the points. */
    if (error && error != EACCES && !is_gone) {
        entries_free(&fresh, tools);
        return;
    }

    for (size_t i = 0; i < fresh.count; i++) {
        folder_entry *old = find_entry(&place->entries, fresh.items[i].name);
        if (old && fresh.items[i].may_be_file) {
            fresh.items[i].file = old->file;
            old->file = (followed_file){0};
        }
    }
    entries_free(&place->entries, tools);
    place->entries = fresh;
}

/* Whether the link is a second name, such as "latest", for a file that the folder reads anyway. */
static bool is_alias(const folder *place, const folder_entry *link, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;

    for (size_t i = 0; i < place->entries.count; i++) {
        const folder_entry *other = &place->entries.items[i];
        if (other->file.task && (!other->is_link || other < link) &&
            identity_equal(other->file.seen.id, stamp_of(&status).id))
            return true;
    }
    return false;
}

static void check_entry(folder *place, folder_entry *entry, const follow_tools *tools) {
    char *path = path_join(place->path, entry->name);

    /* A link's folder hears nothing of writes to its target. */
    if (entry->is_link)
        watcher_add(tools->changes, path);

    if (entry->is_link && is_alias(place, entry, path))
        followed_file_drop(&entry->file, tools);
    else
        followed_file_check(&entry->file, tools, path, place->run_name);
    free(path);
}

void folder_check_files(folder *place, const follow_tools *tools, bool only_links) {
    for (int links = only_links; links <= 1; links++) {
        for (size_t i = 0; i < place->entries.count; i++) {
            folder_entry *entry = &place->entries.items[i];
            if (entry->may_be_file && entry->is_link == links)
                check_entry(place, entry, tools);
        }
    }
}

static bool is_link_in(const folder *place, const char *name) {
    char *path = path_join(place->path, name);
    struct stat status;
    bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);

    free(path);
    return is_link;
}

bool folder_handle(folder *place, const follow_tools *tools, const watch_event *heard) {
    const folder_entry *entry = find_entry(&place->entries, heard->name);

    switch (heard->change) {
    case WATCH_WRITTEN:
        if (entry && entry->file.task)
            pool_wake(tools->workers, entry->file.task);
        return heard->is_folder;
    case WATCH_ADDED:
        return entry || heard->is_folder || is_event_file_name(heard->name) ||
               is_link_in(place, heard->name);
    case WATCH_REMOVED:
        return entry != NULL;
    default:
        return true;
    }
}
