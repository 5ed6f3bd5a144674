#include "cli/related.h"

#include <fnmatch.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/path.h"

static int compare_name(const void *name, const void *item) {
    return strcmp(name, (*(label *const *)item)->text);
}

/* With --logdir_spec, the run in the folder NAME is called "NAME/.". */
static bool is_run(const label_list *runs, const char *folder) {
    char *as_root = must_format("%s/.", folder);
    size_t index;
    bool is_there = list_search(runs, folder, compare_name, &index) ||
                    list_search(runs, as_root, compare_name, &index);

    free(as_root);
    return is_there;
}

/* Keras's folders have siblings, and so have those that Hugging Face makes in `runs` for each
 * start, which are named after the time.
 */
static bool may_join_siblings(const char *name) {
    const char *last = path_last_name(name);
    return split_of_folder(last) || strcmp(last, ".") == 0 ||
           fnmatch("*-[0-9][0-9]-[0-9][0-9]*", last, 0) == 0;
}

/* The highest folder that the run's trial may lie in. The caller frees it. */
static char *top_folder(const label_list *runs, const char *name) {
    char *top = may_join_siblings(name) ? path_parent(name) : must_strdup(name);

    for (char *above = path_parent(name), *next; above; above = next) {
        next = strcmp(above, ".") == 0 ? NULL : path_parent(above);
        if (is_run(runs, above)) {
            free(top);
            top = may_join_siblings(above) ? path_parent(above) : must_strdup(above);
        }
        free(above);
    }
    return top;
}

name_filter related_runs(const label_list *runs, const name_filter *wanted) {
    char **tops = must_zalloc(runs->count, sizeof *tops);
    name_filter related = {0};
    map wanted_tops = {0};

    for (size_t i = 0; i < runs->count; i++) {
        tops[i] = top_folder(runs, runs->items[i]->text);
        if (name_filter_passes(wanted, runs->items[i]->text))
            map_put(&wanted_tops, span_of(tops[i]), tops[i]);
    }
    for (size_t i = 0; i < runs->count; i++) {
        if (map_get(&wanted_tops, span_of(tops[i])))
            name_filter_add_name(&related, runs->items[i]->text);
    }

    for (size_t i = 0; i < wanted->names.count; i++)
        name_filter_add_name(&related, wanted->names.items[i]);
    for (size_t i = 0; i < wanted->globs.count; i++)
        *list_add(&related.globs) = wanted->globs.items[i];

    map_free(&wanted_tops);
    for (size_t i = 0; i < runs->count; i++)
        free(tops[i]);
    free(tops);
    return related;
}
