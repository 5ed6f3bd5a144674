#include "tail/tree.h"

#include <errno.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/selection.h"
#include "tail/roots.h"

typedef struct {
    const char *path;
    char *run_name;
    bool is_folder;     /* at the last walk; otherwise it is a file, or not there */
    followed_file file; /* if it is one event file */
} root;

struct tree {
    follow_tools tools;
    root *roots;
    map by_path, by_watch; /* the folders */
    uint64_t walk_number;

    /* What the events at hand call for. */
    bool needs_poll, needs_walk, needs_outside_check;
};

/* A folder that a walk has yet to look at. */
typedef struct {
    char *path, *run_name;
    bool is_suspect; /* it may have changed with no event of its own */
} stop;

typedef LIST(stop) stop_list;

typedef struct {
    bool is_poll;
    stop_list direct, linked; /* links wait, so that a folder goes by its own name if it has one */
    map reached;              /* folders by identity */
} walk;

static span watch_key(const int *watch) {
    return (span){(const uint8_t *)watch, sizeof *watch};
}

static span identity_key(const identity *id) {
    return (span){(const uint8_t *)id, sizeof *id};
}

tree *tree_new(follow_tools tools) {
    const tail_options *options = tools.options;
    tree *logs = must_zalloc(1, sizeof *logs);
    char **names = roots_run_names(options->paths.items, options->paths.count);

    logs->tools = tools;
    logs->roots = must_zalloc(options->paths.count, sizeof *logs->roots);
    for (size_t i = 0; i < options->paths.count; i++)
        logs->roots[i] = (root){.path = options->paths.items[i], .run_name = names[i]};
    free(names);
    return logs;
}

/* A renamed folder keeps its watch, which then belongs to the folder at the new path. */
static void release_watch(tree *logs, folder *place) {
    if (map_get(&logs->by_watch, watch_key(&place->watch)) == place) {
        map_remove(&logs->by_watch, watch_key(&place->watch));
        watcher_remove(logs->tools.changes, place->watch);
    }
    place->watch = NO_WATCH;
}

static void renew_watch(tree *logs, folder *place) {
    int watch = watcher_add(logs->tools.changes, place->path);

    if (watch != place->watch)
        release_watch(logs, place);
    place->watch = watch;
    if (watch != NO_WATCH)
        map_put(&logs->by_watch, watch_key(&place->watch), place);
}

static void drop_unvisited(tree *logs) {
    LIST(folder *) gone = {0};
    size_t position = 0;

    for (folder *place; (place = map_next(&logs->by_path, &position));) {
        if (place->visited_in != logs->walk_number)
            *list_add(&gone) = place;
    }
    for (size_t i = 0; i < gone.count; i++) {
        map_remove(&logs->by_path, span_of(gone.items[i]->path));
        release_watch(logs, gone.items[i]);
        folder_free(gone.items[i], &logs->tools);
    }
    list_free(&gone);
}

void tree_free(tree *logs) {
    logs->walk_number++;
    drop_unvisited(logs);
    for (size_t i = 0; i < logs->tools.options->paths.count; i++) {
        followed_file_drop(&logs->roots[i].file, &logs->tools);
        free(logs->roots[i].run_name);
    }
    map_free(&logs->by_path);
    map_free(&logs->by_watch);
    free(logs->roots);
    free(logs);
}

static bool is_excluded(const tree *logs, const char *run_name) {
    const string_list *globs = &logs->tools.options->excludes;
    return globs_match(globs, run_name) || globs_match(globs, path_last_name(run_name));
}

/* TensorFlow's profiler keeps its traces in plugins/profile. */
static bool is_profiler_folder(const folder *parent, const char *name) {
    return strcmp(name, "profile") == 0 && strcmp(path_last_name(parent->run_name), "plugins") == 0;
}

static void add_stop(const tree *logs, walk *round, stop next, bool is_link) {
    if (strcmp(next.run_name, ".") != 0 && is_excluded(logs, next.run_name)) {
        free(next.path);
        free(next.run_name);
        return;
    }

    stop_list *queue = is_link ? &round->linked : &round->direct;
    next.is_suspect |= is_link;
    *list_add(queue) = next;
}

static void add_subfolders(const tree *logs, walk *round, const folder *place, bool are_suspect) {
    for (size_t i = 0; i < place->entries.count; i++) {
        const folder_entry *entry = &place->entries.items[i];
        if (!entry->may_be_folder || is_profiler_folder(place, entry->name))
            continue;

        char *name = text_clean(span_of(entry->name));
        stop next = {path_join(place->path, entry->name), path_join(place->run_name, name),
                     are_suspect};
        add_stop(logs, round, next, entry->is_link);
        free(name);
    }
}

/* A network file system's hiccup must not cost a folder its runs. */
static bool may_pass(int error) {
    return error != ENOENT && error != ENOTDIR && error != ELOOP && error != EACCES;
}

/* Returns NULL if there is no folder at the stop, or if the walk has been there by another path. */
static folder *reach(tree *logs, walk *round, const stop *at) {
    folder *place = map_get(&logs->by_path, span_of(at->path));
    stamp now = place ? place->seen : (stamp){0};

    if (!place || place->is_stale || at->is_suspect) {
        struct stat status;
        bool failed = stat(at->path, &status) != 0;
        if (failed ? !place || !may_pass(errno) : !S_ISDIR(status.st_mode))
            return NULL;
        now = failed ? now : stamp_of(&status);
    }
    if (map_get(&round->reached, identity_key(&now.id)))
        return NULL;

    if (!place) {
        place = folder_new(at->path, at->run_name);
        map_put(&logs->by_path, span_of(place->path), place);
    }
    place->is_stale |= !stamp_equal(&now, &place->seen) || (round->is_poll && place->is_unsettled);
    place->seen = now;
    place->visited_in = logs->walk_number;
    map_put(&round->reached, identity_key(&place->seen.id), place);
    return place;
}

static void visit(tree *logs, walk *round, stop at) {
    folder *place = reach(logs, round, &at);
    free(at.path);
    free(at.run_name);
    if (!place)
        return;

    bool look_closely = place->is_stale || round->is_poll;
    if (place->is_stale) {
        renew_watch(logs, place); /* first, so that nothing slips in between */
        folder_list(place, &logs->tools);
    }
    if (look_closely)
        folder_check_files(place, &logs->tools, false);
    add_subfolders(logs, round, place, look_closely);
}

/* For a root that is a file, or is not there yet, only a folder above it can tell of changes. */
static void watch_above(tree *logs, const char *path) {
    char *above = path_parent(path);

    while (watcher_add(logs->tools.changes, above) == NO_WATCH && strcmp(above, ".") != 0 &&
           strcmp(above, "/") != 0) {
        char *next = path_parent(above);
        free(above);
        above = next;
    }
    free(above);
}

static bool is_folder_at(const char *path, struct stat *status) {
    return stat(path, status) == 0 && S_ISDIR(status->st_mode);
}

/* A lone file is read whatever its name. Among several paths, as from a glob, the name decides. */
static bool wants_file_root(const tree *logs, const walk *round, size_t index) {
    const root *start = &logs->roots[index];
    const char *name = path_last_name(start->path);
    if (logs->tools.options->paths.count == 1)
        return true;
    if (!is_event_file_name(name))
        return false;

    for (size_t i = 0; i < index; i++) {
        if (logs->roots[i].file.task && strcmp(logs->roots[i].run_name, start->run_name) == 0 &&
            strcmp(path_last_name(logs->roots[i].path), name) == 0)
            return false;
    }

    char *parent = path_parent(start->path);
    struct stat status;
    stamp seen = is_folder_at(parent, &status) ? stamp_of(&status) : (stamp){0};
    free(parent);
    return !map_get(&round->reached, identity_key(&seen.id));
}

static void add_roots(tree *logs, walk *round) {
    for (size_t i = 0; i < logs->tools.options->paths.count; i++) {
        root *start = &logs->roots[i];
        struct stat status;

        if (!is_folder_at(start->path, &status) && logs->tools.changes->fd >= 0)
            watch_above(logs, start->path);

        /* Look again, now that it is watched. */
        bool failed = stat(start->path, &status) != 0;
        start->is_folder = failed ? start->is_folder && may_pass(errno) : S_ISDIR(status.st_mode);
        if (!start->is_folder)
            continue;

        bool is_link = lstat(start->path, &status) == 0 && S_ISLNK(status.st_mode);
        stop first = {must_strdup(start->path), must_strdup(start->run_name), true};
        add_stop(logs, round, first, is_link);
    }
}

static void walk_tree(tree *logs, bool is_poll) {
    walk round = {.is_poll = is_poll};

    logs->walk_number++;
    add_roots(logs, &round);
    for (size_t direct = 0, linked = 0; direct < round.direct.count || linked < round.linked.count;)
        visit(logs, &round,
              direct < round.direct.count ? round.direct.items[direct++]
                                          : round.linked.items[linked++]);

    for (size_t i = 0; i < logs->tools.options->paths.count; i++) {
        root *start = &logs->roots[i];
        if (!start->is_folder && wants_file_root(logs, &round, i))
            followed_file_check(&start->file, &logs->tools, start->path, start->run_name);
        else
            followed_file_drop(&start->file, &logs->tools);
    }
    drop_unvisited(logs);

    list_free(&round.direct);
    list_free(&round.linked);
    map_free(&round.reached);
}

void tree_poll(tree *logs) {
    walk_tree(logs, true);
}

static void handle_event(void *context, const watch_event *heard) {
    tree *logs = context;
    folder *place = map_get(&logs->by_watch, watch_key(&heard->watch));

    if (heard->change == WATCH_OVERFLOW)
        logs->needs_poll = true;
    else if (!place)
        logs->needs_outside_check = true;
    else if (folder_handle(place, &logs->tools, heard))
        place->is_stale = logs->needs_walk = true;
}

/* The watches that are no folder's are on linked files and above roots. */
static void check_outside(tree *logs) {
    size_t position = 0;

    for (folder *place; (place = map_next(&logs->by_path, &position));)
        folder_check_files(place, &logs->tools, true);
    for (size_t i = 0; i < logs->tools.options->paths.count; i++)
        logs->needs_walk |= !logs->roots[i].is_folder;
}

void tree_handle_events(tree *logs) {
    logs->needs_poll = logs->needs_walk = logs->needs_outside_check = false;
    watcher_read(logs->tools.changes, handle_event, logs);

    if (logs->needs_outside_check)
        check_outside(logs);
    if (logs->needs_poll || logs->needs_walk)
        walk_tree(logs, logs->needs_poll);
}
