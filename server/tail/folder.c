#include "tail/folder.h"

#include <dirent.h>
#include <fcntl.h>

#include "base/memory.h"
#include "tail/roots.h"

static int compare_name(const void *name, const void *item) {
    return strcmp(name, (*(tracked *const *)item)->name);
}

static int compare_entries(const void *left, const void *right) {
    return compare_name((*(tracked *const *)left)->name, right);
}

static int type_at(int folder_fd, const char *name, int flags) {
    struct stat status;
    bool is_there = fstatat(folder_fd, name, &status, flags) == 0;
    return is_there ? (int)IFTODT(status.st_mode) : DT_UNKNOWN;
}

/* `type` is that of the name itself. A link that dangles may yet turn out to be a folder. */
static bool may_hold_logs(int folder_fd, const char *name, int type) {
    if (type == DT_DIR || is_event_file_name(path_last_name(name)))
        return true;
    if (type != DT_LNK)
        return false;

    int target = type_at(folder_fd, name, 0);
    return target == DT_DIR || target == DT_UNKNOWN;
}

static bool is_worth_an_entry(const folder *place, const watch_event *heard) {
    if (heard->is_folder || is_event_file_name(heard->name))
        return true;

    char *path = path_join(place->path, heard->name);
    bool is_worth = may_hold_logs(AT_FDCWD, path, type_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW));
    free(path);
    return is_worth;
}

static void hear(void *owner, const watch_event *heard, void *context) {
    folder *place = owner;
    follow_tools *tools = context;
    size_t index;

    if (heard->change == WATCH_ITSELF || (place->refused && heard->change != WATCH_WRITTEN)) {
        place->is_stale = tools->needs_walk = true;
        return;
    }
    if (!list_search(&place->entries, heard->name, compare_name, &index)) {
        if (heard->change != WATCH_ADDED || !is_worth_an_entry(place, heard))
            return;
        *list_insert(&place->entries, index) = tracked_new(heard->name);
    }
    tracked_hear(place->entries.items[index], tools, heard);
}

folder *folder_new(char *path, char *run_name) {
    folder *place = must_zalloc(1, sizeof *place);

    place->path = path;
    place->run_name = run_name;
    place->ear = (listener){.hear = hear, .owner = place};
    place->is_stale = true;
    return place;
}

static void entries_free(entry_list *entries, const follow_tools *tools) {
    for (size_t i = 0; i < entries->count; i++)
        tracked_free(entries->items[i], tools);
    list_free(entries);
}

static void forget(folder *place, const follow_tools *tools) {
    entries_free(&place->entries, tools);
    watcher_stop(tools->changes, &place->ear);
    place->seen = (sighting){0};
    place->is_stale = true;
}

void folder_clear(folder *place, const follow_tools *tools) {
    forget(place, tools);
    refusal_withdraw(&place->refused, tools);
}

void folder_refuse(folder *place, const follow_tools *tools, char *reason) {
    refusal_show(&place->refused, tools, place->path, place->run_name, reason);
    forget(place, tools);
}

void folder_free(folder *place, const follow_tools *tools) {
    folder_clear(place, tools);
    free(place->path);
    free(place->run_name);
    free(place);
}

/* Most file systems give the type with the name, so a folder of checkpoints costs no stat. */
static void add_entry(entry_list *entries, DIR *listing, const struct dirent *found) {
    int type = found->d_type;

    if (type == DT_UNKNOWN)
        type = type_at(dirfd(listing), found->d_name, AT_SYMLINK_NOFOLLOW);
    if (type != DT_UNKNOWN && !may_hold_logs(dirfd(listing), found->d_name, type))
        return;

    /* What cannot be told now is treated as a link is, and so is looked at again. */
    tracked *added = tracked_new(found->d_name);
    added->is_link = type == DT_LNK || type == DT_UNKNOWN;
    added->is_folder = type == DT_DIR;
    *list_add(entries) = added;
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

static void set_type(tracked *item, bool is_link, bool is_folder) {
    item->is_folder = is_link ? item->is_folder : is_folder;
    item->is_link = is_link;
}

/* Puts the entries that are still there in the place of their doubles in a fresh listing. */
static void carry_over(entry_list *old, entry_list *fresh) {
    for (size_t o = 0, f = 0; o < old->count && f < fresh->count;) {
        tracked *kept = old->items[o], *listed = fresh->items[f];
        int order = strcmp(kept->name, listed->name);

        if (order == 0) {
            set_type(kept, listed->is_link, listed->is_folder);
            old->items[o] = listed;
            fresh->items[f] = kept;
        }
        o += order <= 0;
        f += order >= 0;
    }
}

/* The root of every ext4 volume has one, which only root may list. */
static bool is_lost_and_found(const folder *place) {
    return strcmp(path_last_name(place->path), "lost+found") == 0;
}

static void list_again(folder *place, const follow_tools *tools) {
    entry_list fresh = {0};

    /* First, so that nothing slips in between. */
    watcher_listen_in(tools->changes, &place->ear, place->path);
    int error = read_entries(place->path, &fresh);

    if (error && !is_absence(error) && !is_lost_and_found(place))
        refusal_show(&place->refused, tools, place->path, place->run_name,
                     must_format("cannot be searched for logs: %s", strerror(error)));
    else
        refusal_withdraw(&place->refused, tools);
    place->is_stale = false;

    if (may_pass(error)) {
        entries_free(&fresh, tools);
        return;
    }
    carry_over(&place->entries, &fresh);
    entries_free(&place->entries, tools);
    place->entries = fresh;
}

/* Returns false if it has gone, or has become something that holds no logs. */
static bool examine(folder *place, tracked *item) {
    char *path = path_join(place->path, item->name);
    struct stat status;
    int error = lstat(path, &status) == 0 ? 0 : errno;

    free(path);
    if (error) {
        place->is_stale |= !is_absence(error); /* a listing may still tell its type */
        return !is_absence(error);
    }
    set_type(item, S_ISLNK(status.st_mode), S_ISDIR(status.st_mode));
    return item->is_link || item->is_folder || is_event_file_name(item->name);
}

/* Returns whether there were any. */
static bool examine_stale_entries(folder *place, const follow_tools *tools) {
    entry_list *entries = &place->entries;
    bool any_stale = false;
    size_t kept = 0;

    for (size_t i = 0; i < entries->count; i++) {
        tracked *item = entries->items[i];
        any_stale |= item->is_stale;
        if (!item->is_stale || examine(place, item))
            entries->items[kept++] = item;
        else
            tracked_free(item, tools);
    }
    entries->count = kept;
    return any_stale;
}

/* A link to a folder has no lookout, so it is looked at in every walk. */
static void resolve_links(const folder *place, const follow_tools *tools, bool checks_all) {
    for (size_t i = 0; i < place->entries.count; i++) {
        tracked *item = place->entries.items[i];
        if (!item->is_link || !(checks_all || item->is_stale || item->is_folder))
            continue;

        char *path = path_join(place->path, item->name);
        tracked_resolve(item, tools, path);
        free(path);
    }
}

static bool is_file(const tracked *item) {
    return !item->is_folder && is_event_file_name(item->name);
}

static span identity_of_file(const tracked *item) {
    return identity_key(&item->seen.last.id);
}

/* A link may be a second name, such as "latest", for a file that the folder reads anyway. */
static void check_linked_file(const folder *place, tracked *link, const follow_tools *tools,
                              map *read) {
    char *path = path_join(place->path, link->name);
    struct stat status;
    bool is_there = stat(path, &status) == 0;
    stamp target = is_there ? stamp_of(&status) : (stamp){0};

    if (is_there && map_get(read, identity_key(&target.id))) {
        tracked_drop_file(link, tools);
    } else {
        tracked_check_file(link, tools, path, place->run_name);
        map_put(read, identity_of_file(link), link);
    }
    free(path);
}

static void check_linked_files(const folder *place, const follow_tools *tools) {
    const entry_list *entries = &place->entries;
    map read = {0};

    for (size_t i = 0; i < entries->count; i++) {
        if (!entries->items[i]->is_link && is_file(entries->items[i]))
            map_put(&read, identity_of_file(entries->items[i]), entries->items[i]);
    }
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i]->is_link && is_file(entries->items[i]))
            check_linked_file(place, entries->items[i], tools, &read);
    }
    map_free(&read);
}

static void check_files(const folder *place, const follow_tools *tools, bool checks_all) {
    bool has_linked_files = false;

    for (size_t i = 0; i < place->entries.count; i++) {
        tracked *item = place->entries.items[i];
        if (!is_file(item)) {
            tracked_drop_file(item, tools);
        } else if (item->is_link) {
            has_linked_files = true;
        } else if (checks_all || item->is_stale) {
            char *path = path_join(place->path, item->name);
            tracked_check_file(item, tools, path, place->run_name);
            free(path);
        }
    }
    if (has_linked_files)
        check_linked_files(place, tools);
}

bool folder_update(folder *place, const follow_tools *tools, bool is_poll) {
    bool any_stale = !place->is_stale && examine_stale_entries(place, tools);
    bool checks_all = is_poll || place->is_stale;

    if (place->is_stale)
        list_again(place, tools);
    resolve_links(place, tools, checks_all);
    if (any_stale || checks_all)
        check_files(place, tools, checks_all);
    return checks_all;
}
