/* Finds the runs and series that a view is of. */
#include "query/view_parts.h"
#include "store/series.h"

/* Runs and series both start with their name, and both are kept sorted by it. */
typedef struct {
    label *name;
} named;

static const char *name_at(const void *items, size_t index) {
    const named *item;

    memcpy(&item, (const char *)items + index * sizeof(named *), sizeof(named *));
    return item->name->text;
}

static int compare_name(const void *name, const void *item) {
    return strcmp(name, name_at(item, 0));
}

/* Moves `*index` to the next item that the filter passes. Exact names are found by bisection, so
 * that asking for one tag of a sweep does not walk every series.
 */
static bool next_match(const name_filter *filter, const void *items, size_t count, size_t *index) {
    while (*index < count && !name_filter_passes(filter, name_at(items, *index))) {
        if (filter->globs.count) {
            ++*index;
            continue;
        }

        const char *wanted = name_filter_next_name(filter, name_at(items, *index));
        if (!wanted)
            return false;
        list_search_items(items, count, sizeof(named *), wanted, compare_name, index);
    }
    return *index < count;
}

run *view_next_run(store *data, const name_filter *filter, size_t *index) {
    bool found = next_match(filter, data->runs.items, data->runs.count, index);
    return found ? data->runs.items[(*index)++] : NULL;
}

const series *view_next_series(const run *owner, const selection *which, size_t *index) {
    while (next_match(&which->tags, owner->series.items, owner->series.count, index)) {
        const series *each = owner->series.items[(*index)++];
        if (which->kinds & KIND_BIT(each->kind) &&
            (!which->only_nonfinite || series_has_nonfinite(each)))
            return each;
    }
    return NULL;
}

series_list view_grown_since(const run *owner, uint64_t revision) {
    series_list found = {0};

    for (series *each = owner->newest_grown; each && each->grown_revision > revision;
         each = each->older)
        *list_add(&found) = each;
    return found;
}
