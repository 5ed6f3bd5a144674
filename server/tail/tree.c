#include "tail/tree.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/table.h"
#include "query/selection.h"
#include "tail/above.h"
#include "tail/roots.h"
#include "tail/texts.h"

/* About a millisecond's worth. A write need not wait for the end of a long walk. */
enum { VISITS_BETWEEN_CHANGES = 256 };

typedef struct {
    tracked *start; /* its name is the path */
    char *run_name;
    char *file_key; /* the same for two roots that spell one log file differently */
    above *jobs;
} root;

struct tree {
    tail_context context;
    LIST(root) roots;
    LIST(folder *) folders; /* one for each path, though some paths lead to the same */
    texts text_runs;
    uint64_t walk_number;
    bool has_lost_events;
    atomic_bool is_abandoned;
};

/* A folder that a walk has yet to look at. */
typedef struct {
    folder *place;
    bool is_suspect; /* another may be at its path by now, with no event of its own */
} stop;

typedef LIST(stop) stop_list;

typedef struct {
    bool is_poll;
    stop_list direct, linked; /* links wait, so that a folder goes by its own name if it has one */
    map reached;              /* folders by identity */
} walk;

tree *tree_new(tail_context context) {
    const string_list *paths = &context.options->paths;
    tree *logs = must_zalloc(1, sizeof *logs);
    char **names = roots_run_names_under(paths, &context.options->names);

    logs->context = context;
    logs->context.is_abandoned = &logs->is_abandoned;
    for (size_t i = 0; i < paths->count; i++)
        *list_add(&logs->roots) = (root){tracked_new(paths->items[i]), names[i],
                                         path_join(names[i], path_last_name(paths->items[i])),
                                         above_new(paths->items[i], names[i])};
    free(names);
    return logs;
}

void tree_abandon(tree *logs) {
    atomic_store(&logs->is_abandoned, true);
}

static void drop_unvisited(tree *logs) {
    size_t kept = 0;

    for (size_t i = 0; i < logs->folders.count; i++) {
        folder *place = logs->folders.items[i];
        if (place->visited_in == logs->walk_number)
            logs->folders.items[kept++] = place;
        else
            folder_free(place, &logs->context);
    }
    logs->folders.count = kept;
}

void tree_free(tree *logs) {
    logs->walk_number++;
    texts_update(&logs->text_runs, &logs->context, &(text_log_list){0});
    drop_unvisited(logs);
    for (size_t i = 0; i < logs->roots.count; i++) {
        above_free(logs->roots.items[i].jobs, &logs->context);
        tracked_free(logs->roots.items[i].start, &logs->context);
        free(logs->roots.items[i].run_name);
        free(logs->roots.items[i].file_key);
    }
    list_free(&logs->folders);
    list_free(&logs->roots);
    free(logs);
}

static folder *add_folder(tree *logs, char *path, char *run_name) {
    const string_list *globs = &logs->context.options->excludes;
    const char *name = path_last_name(run_name);
    folder *place = folder_new(path, run_name);

    place->is_excluded =
        strcmp(name, ".") != 0 && (globs_match(globs, run_name) || globs_match(globs, name));
    *list_add(&logs->folders) = place;
    return place;
}

static folder *add_subfolder(tree *logs, folder *parent, const char *name) {
    char *clean_name = text_clean(span_of(name));
    folder *place =
        add_folder(logs, path_join(parent->path, name), path_join(parent->run_name, clean_name));

    /* TensorFlow's profiler keeps its traces in plugins/profile. */
    place->is_excluded |=
        strcmp(name, "profile") == 0 && strcmp(path_last_name(parent->run_name), "plugins") == 0;
    place->parent = parent;
    place->depth = parent->depth + 1;
    free(clean_name);
    return place;
}

static void add_stop(const tree *logs, walk *round, const tracked *way_in, bool is_link,
                     bool is_suspect) {
    folder *place = way_in->inside;
    stop_list *queue = is_link ? &round->linked : &round->direct;

    place->visited_in = logs->walk_number;
    place->is_stale |= way_in->is_stale;
    if (!place->is_excluded)
        *list_add(queue) = (stop){place, is_suspect || is_link};
}

static void add_subfolders(tree *logs, walk *round, folder *place, bool are_suspect) {
    for (size_t i = 0; i < place->entries.count; i++) {
        tracked *item = place->entries.items[i];

        if (!item->is_folder)
            item->inside = NULL;
        else if (!item->inside)
            item->inside = add_subfolder(logs, place, item->name);

        if (item->inside)
            add_stop(logs, round, item, item->is_link, are_suspect);
        item->is_stale = false;
    }
}

/* Marks the folder stale if it must be listed again. Returns false if no folder is at its path. */
static bool look_at(folder *place, bool is_poll) {
    struct stat status;
    if (stat(place->path, &status) != 0) {
        if (!may_pass(errno))
            place->seen = (sighting){0};
        place->is_stale = true; /* the listing will say what is wrong */
        return !is_absence(errno);
    }

    /* Between polls, events tell what has changed inside it. */
    stamp now = stamp_of(&status);
    if (is_poll || place->is_stale || !identity_equal(now.id, place->seen.last.id))
        place->is_stale |= sighting_update(&place->seen, &now) || place->refused;
    return S_ISDIR(status.st_mode);
}

/* Returns false if the walk has been to this folder by another path. */
static bool claim(walk *round, folder *place) {
    span key = identity_key(&place->seen.last.id);

    if (identity_equal(place->seen.last.id, (identity){0}))
        return true;
    if (map_get(&round->reached, key))
        return false;
    map_put(&round->reached, key, place);
    return true;
}

static void visit(tree *logs, walk *round, stop at) {
    folder *place = at.place;

    if (place->depth > TREE_MAX_DEPTH) {
        folder_refuse(
            place, &logs->context,
            must_format("is not searched for logs: it is over %d folders deep", TREE_MAX_DEPTH));
        return;
    }

    bool is_there = !(place->is_stale || at.is_suspect) || look_at(place, round->is_poll);
    if (!is_there || !claim(round, place)) {
        folder_clear(place, &logs->context);
        return;
    }

    bool are_suspect = folder_update(place, &logs->context, round->is_poll);
    add_subfolders(logs, round, place, are_suspect);
}

/* Returns false if the tree was abandoned. */
static bool visit_all(tree *logs, walk *round) {
    size_t direct = 0, linked = 0;

    while (direct < round->direct.count || linked < round->linked.count) {
        if (atomic_load(&logs->is_abandoned))
            return false;

        visit(logs, round,
              direct < round->direct.count ? round->direct.items[direct++]
                                           : round->linked.items[linked++]);
        if ((direct + linked) % VISITS_BETWEEN_CHANGES == 0)
            tree_take_changes(logs);
    }
    return true;
}

static void add_roots(tree *logs, walk *round) {
    for (size_t i = 0; i < logs->roots.count; i++) {
        const root *each = &logs->roots.items[i];
        tracked *start = each->start;
        struct stat status;

        tracked_resolve(start, &logs->context, start->name);
        if (round->is_poll && start->is_folder)
            above_poll(each->jobs, &logs->context);
        if (!start->is_folder) {
            start->inside = NULL;
            continue;
        }

        if (!start->inside)
            start->inside = add_folder(logs, must_strdup(start->name), must_strdup(each->run_name));
        bool is_link = lstat(start->name, &status) == 0 && S_ISLNK(status.st_mode);
        add_stop(logs, round, start, is_link, true);
    }
}

static bool is_in_reached_folder(const walk *round, const char *path) {
    char *parent = path_parent(path);
    struct stat status;
    stamp seen = stat(parent, &status) == 0 ? stamp_of(&status) : (stamp){0};

    free(parent);
    return map_get(&round->reached, identity_key(&seen.id));
}

static bool has_event_root(const tree *logs, const char *run_name) {
    for (size_t i = 0; i < logs->roots.count; i++) {
        const root *each = &logs->roots.items[i];
        bool has_events = each->start->inside ? each->start->inside->has_events
                                              : format_of_file(each->start->name) &&
                                                    !job_is_record(each->start->name);
        if (has_events && strcmp(each->run_name, run_name) == 0)
            return true;
    }
    return false;
}

static bool is_text_root(const tree *logs, const walk *round, const root *each,
                         text_log_list *found) {
    tracked *start = each->start;

    if (start->is_folder || format_of_file(start->name)) {
        candidate_free(start->as_text, &logs->context);
        start->as_text = NULL;
        return false;
    }
    if (start->as_text && (round->is_poll || start->is_stale))
        start->as_text->is_checked = false;
    return search_root(found, &logs->context, start, each->run_name,
                       has_event_root(logs, each->run_name), logs->roots.count == 1);
}

/* A lone file that is no text is an event file, whatever its name. Among several paths, as from
 * a glob, its name must say so.
 */
static void check_file_roots(tree *logs, const walk *round, text_log_list *found) {
    map read = {0};

    for (size_t i = 0; i < logs->roots.count; i++) {
        const root *each = &logs->roots.items[i];
        tracked *start = each->start;
        bool is_wanted = !is_text_root(logs, round, each, found) && !start->is_folder &&
                         (logs->roots.count == 1 || (format_of_file(start->name) &&
                                                     !map_get(&read, span_of(each->file_key)) &&
                                                     !is_in_reached_folder(round, start->name)));

        if (is_wanted) {
            tracked_check_file(start, &logs->context, start->name, each->run_name);
            map_put(&read, span_of(each->file_key), start);
        } else {
            tracked_drop_file(start, &logs->context);
        }
        start->is_stale = false;
    }
    map_free(&read);
}

static void walk_tree(tree *logs, bool is_poll) {
    walk round = {.is_poll = is_poll};

    logs->walk_number++;
    logs->context.needs_walk = logs->context.has_text_changes = logs->has_lost_events = false;
    add_roots(logs, &round);
    if (visit_all(logs, &round)) {
        text_log_list found = {0};
        drop_unvisited(logs);
        check_file_roots(logs, &round, &found);
        search_folders(&found, &logs->context, logs->folders.items, logs->folders.count);
        texts_update(&logs->text_runs, &logs->context, &found);
    }

    list_free(&round.direct);
    list_free(&round.linked);
    map_free(&round.reached);
}

void tree_poll(tree *logs) {
    walk_tree(logs, true);
}

void tree_take_changes(tree *logs) {
    logs->has_lost_events |= !watcher_read(logs->context.changes, &logs->context);
}

bool tree_needs_walk(const tree *logs) {
    return logs->context.needs_walk || logs->has_lost_events;
}

bool tree_has_text_changes(const tree *logs) {
    return logs->context.has_text_changes;
}

void tree_walk(tree *logs) {
    walk_tree(logs, logs->has_lost_events);
}
