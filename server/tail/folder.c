#include "tail/folder.h"

#include <fcntl.h>

#include "base/memory.h"
#include "base/path.h"
#include "formats/table.h"
#include "formats/text/settings.h"
#include "os/files.h"
#include "tail/search.h"

static int compare_name(const void *name, const void *item) {
    return strcmp(name, (*(tracked *const *)item)->name);
}

static int compare_entries(const void *left, const void *right) {
    return compare_name((*(tracked *const *)left)->name, right);
}

/* The type bits of a mode, or 0 if that is not known. */
static mode_t type_at(int folder_fd, const char *name, int flags) {
    struct stat status;
    return fstatat(folder_fd, name, &status, flags) == 0 ? status.st_mode & S_IFMT : 0;
}

/* `type` is that of the name itself. A link that dangles may yet turn out to be a folder. */
static bool may_be_folder(int folder_fd, const char *name, mode_t type) {
    if (S_ISDIR(type))
        return true;
    if (!S_ISLNK(type))
        return false;

    mode_t target = type_at(folder_fd, name, 0);
    return S_ISDIR(target) || !target;
}

static bool is_wanted_file(const folder *place, const tail_context *context, const char *name) {
    return format_of_file(name) || search_wants_file(context->options, place, name);
}

static bool is_worth_an_entry(const folder *place, const tail_context *context,
                              const file_change *changed) {
    if (changed->is_folder || is_wanted_file(place, context, changed->name))
        return true;

    char *path = path_join(place->path, changed->name);
    bool is_worth = may_be_folder(AT_FDCWD, path, type_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW));
    free(path);
    return is_worth;
}

static void on_change(void *owner, const file_change *changed, void *shared) {
    folder *place = owner;
    tail_context *context = shared;
    size_t index;

    if (changed->kind == WATCH_ITSELF || (place->refused && changed->kind != WATCH_WRITTEN)) {
        place->is_stale = context->needs_walk = true;
        return;
    }
    if (!list_search(&place->entries, changed->name, compare_name, &index)) {
        if (changed->kind != WATCH_ADDED || !is_worth_an_entry(place, context, changed))
            return;
        *list_insert(&place->entries, index) = tracked_new(changed->name);
    }
    tracked_on_change(place->entries.items[index], context, changed);
}

folder *folder_new(char *path, char *run_name) {
    folder *place = must_zalloc(1, sizeof *place);

    place->path = path;
    place->run_name = run_name;
    place->watching = (watch){.on_change = on_change, .owner = place};
    place->is_stale = true;
    return place;
}

const tracked *folder_find(const folder *place, const char *name) {
    size_t index;
    return list_search(&place->entries, name, compare_name, &index) ? place->entries.items[index]
                                                                    : NULL;
}

static void forget_own(folder *place, const tail_context *context) {
    for (size_t i = 0; i < place->entries.count; i++)
        tracked_free(place->entries.items[i], context);
    list_free(&place->entries);
    watch_stop(context->changes, &place->watching);
    place->seen = (sighting){0};
    place->is_stale = true;
    place->has_events = false;
}

/* With all the folders below it, the deepest first. */
static void forget(folder *place, const tail_context *context) {
    LIST(folder *) all = {0};

    *list_add(&all) = place;
    for (size_t next = 0; next < all.count; next++) {
        const entry_list *entries = &all.items[next]->entries;
        for (size_t i = 0; i < entries->count; i++) {
            if (entries->items[i]->inside)
                *list_add(&all) = entries->items[i]->inside;
        }
    }
    for (size_t i = all.count; i--;) {
        forget_own(all.items[i], context);
        if (i)
            refusal_withdraw(&all.items[i]->refused, context);
    }
    list_free(&all);
}

/* A folder that was renamed must go before its new name is searched, or its runs would be news. */
static void entry_free(tracked *item, const tail_context *context) {
    if (item->inside)
        folder_clear(item->inside, context);
    tracked_free(item, context);
}

static void entries_free(entry_list *entries, const tail_context *context) {
    for (size_t i = 0; i < entries->count; i++)
        entry_free(entries->items[i], context);
    list_free(entries);
}

void folder_clear(folder *place, const tail_context *context) {
    forget(place, context);
    refusal_withdraw(&place->refused, context);
}

void folder_refuse(folder *place, const tail_context *context, char *reason) {
    refusal_show(&place->refused, context, place->path, place->run_name, reason);
    forget(place, context);
}

void folder_free(folder *place, const tail_context *context) {
    folder_clear(place, context);
    free(place->path);
    free(place->run_name);
    free(place);
}

/* Most file systems give the type with the name, so a folder of checkpoints costs no stat. */
static void add_entry(entry_list *entries, DIR *listing, const struct dirent *found,
                      bool is_wanted) {
    mode_t type = folder_entry_type(found);

    if (!type)
        type = type_at(dirfd(listing), found->d_name, AT_SYMLINK_NOFOLLOW);
    if (type && !is_wanted && !may_be_folder(dirfd(listing), found->d_name, type))
        return;

    /* What cannot be told now is treated as a link is, and so is looked at again. */
    tracked *added = tracked_new(found->d_name);
    added->is_link = S_ISLNK(type) || !type;
    added->is_folder = S_ISDIR(type);
    *list_add(entries) = added;
}

/* Returns 0, or an errno. */
static int read_entries(const folder *place, const tail_context *context, entry_list *entries) {
    DIR *listing = opendir(place->path);
    if (!listing)
        return errno;

    const struct dirent *found;
    for (errno = 0; (found = readdir(listing)); errno = 0) {
        if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0)
            add_entry(entries, listing, found, is_wanted_file(place, context, found->d_name));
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

static void list_again(folder *place, const tail_context *context) {
    entry_list fresh = {0};

    /* First, so that nothing slips in between. */
    watch_folder(context->changes, &place->watching, place->path);
    int error = read_entries(place, context, &fresh);

    if (error && !is_absence(error) && !is_lost_and_found(place))
        refusal_show(&place->refused, context, place->path, place->run_name,
                     must_format("cannot be searched for logs: %s", strerror(error)));
    else
        refusal_withdraw(&place->refused, context);
    place->is_stale = false;

    if (may_pass(error)) {
        entries_free(&fresh, context);
        return;
    }
    carry_over(&place->entries, &fresh);
    entries_free(&place->entries, context);
    place->entries = fresh;
}

/* Returns false if it has gone, or has become something that holds no logs. */
static bool examine(folder *place, const tail_context *context, tracked *item) {
    char *path = path_join(place->path, item->name);
    struct stat status;
    int error = lstat(path, &status) == 0 ? 0 : errno;

    free(path);
    if (error) {
        place->is_stale |= !is_absence(error); /* a listing may still tell its type */
        return !is_absence(error);
    }
    set_type(item, S_ISLNK(status.st_mode), S_ISDIR(status.st_mode));
    return item->is_link || item->is_folder || is_wanted_file(place, context, item->name);
}

/* Returns whether there were any. */
static bool examine_stale_entries(folder *place, const tail_context *context) {
    entry_list *entries = &place->entries;
    bool any_stale = false;
    size_t kept = 0;

    for (size_t i = 0; i < entries->count; i++) {
        tracked *item = entries->items[i];
        any_stale |= item->is_stale;
        if (!item->is_stale || examine(place, context, item))
            entries->items[kept++] = item;
        else
            entry_free(item, context);
    }
    entries->count = kept;
    return any_stale;
}

/* A link to a folder has no watch of its own, so it is looked at in every walk. */
static void resolve_links(const folder *place, const tail_context *context, bool checks_all) {
    for (size_t i = 0; i < place->entries.count; i++) {
        tracked *item = place->entries.items[i];
        if (!item->is_link || !(checks_all || item->is_stale || item->is_folder))
            continue;

        char *path = path_join(place->path, item->name);
        tracked_resolve(item, context, path);
        free(path);
    }
}

static bool is_file(const tracked *item) {
    return !item->is_folder && format_of_file(item->name);
}

static span identity_of_file(const tracked *item) {
    return identity_key(&item->seen.last.id);
}

/* A link may be a second name, such as "latest", for a file that the folder reads anyway. */
static void check_linked_file(const folder *place, tracked *link, const tail_context *context,
                              map *read) {
    char *path = path_join(place->path, link->name);
    struct stat status;
    bool is_there = stat(path, &status) == 0;
    stamp target = is_there ? stamp_of(&status) : (stamp){0};

    if (is_there && map_get(read, identity_key(&target.id))) {
        tracked_drop_file(link, context);
    } else {
        tracked_check_file(link, context, path, place->run_name);
        map_put(read, identity_of_file(link), link);
    }
    free(path);
}

static void check_linked_files(const folder *place, const tail_context *context) {
    const entry_list *entries = &place->entries;
    map read = {0};

    for (size_t i = 0; i < entries->count; i++) {
        if (!entries->items[i]->is_link && is_file(entries->items[i]))
            map_put(&read, identity_of_file(entries->items[i]), entries->items[i]);
    }
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i]->is_link && is_file(entries->items[i]))
            check_linked_file(place, entries->items[i], context, &read);
    }
    map_free(&read);
}

static void check_files(folder *place, const tail_context *context, bool is_poll,
                        bool is_relisted) {
    bool has_linked_files = false, checks_all = is_poll || is_relisted;

    place->has_events = place->has_settings = false;
    for (size_t i = 0; i < place->entries.count; i++) {
        tracked *item = place->entries.items[i];
        place->has_settings =
            place->has_settings || (!item->is_folder && settings_is_file(item->name));
        place->has_events |= is_file(item) && !job_is_record(item->name);
        if (item->as_text && (is_relisted || item->is_stale))
            item->as_text->is_checked = false;
        else if (item->as_text && is_poll)
            candidate_note_poll(item->as_text, context);

        if (!is_file(item)) {
            tracked_drop_file(item, context);
        } else if (item->is_link) {
            has_linked_files = true;
        } else if (checks_all || item->is_stale) {
            char *path = path_join(place->path, item->name);
            tracked_check_file(item, context, path, place->run_name);
            free(path);
        }
    }
    if (has_linked_files)
        check_linked_files(place, context);
}

bool folder_update(folder *place, const tail_context *context, bool is_poll) {
    bool any_stale = !place->is_stale && examine_stale_entries(place, context);
    bool is_relisted = place->is_stale, checks_all = is_poll || is_relisted;

    if (is_relisted)
        list_again(place, context);
    resolve_links(place, context, checks_all);
    if (any_stale || checks_all)
        check_files(place, context, is_poll, is_relisted);
    return checks_all;
}
