#include "query/selection.h"

#include <fnmatch.h>
#include <stdint.h>
#include <string.h>

selection selection_all(void) {
    return (selection){.kinds = ALL_KINDS, .limit = SIZE_MAX};
}

selection selection_of_run(const char **name) {
    selection one = selection_all();

    one.runs.names = (string_list){name, 1, 1};
    return one;
}

selection selection_unpaged(const selection *which) {
    selection whole = *which;

    whole.offset = 0;
    whole.limit = SIZE_MAX;
    return whole;
}

void selection_free(selection *which) {
    name_filter_free(&which->runs);
    name_filter_free(&which->tags);
}

bool selection_on_page(const selection *which, size_t *seen) {
    size_t index = (*seen)++;
    return index >= which->offset && index - which->offset < which->limit;
}

bool globs_match(const string_list *globs, const char *name) {
    for (size_t i = 0; i < globs->count; i++) {
        if (fnmatch(globs->items[i], name, 0) == 0)
            return true;
    }
    return false;
}

static int compare_name(const void *name, const void *item) {
    return strcmp(name, *(const char *const *)item);
}

void name_filter_add_name(name_filter *filter, const char *name) {
    size_t index;

    if (!list_search(&filter->names, name, compare_name, &index))
        *list_insert(&filter->names, index) = name;
}

bool name_filter_is_empty(const name_filter *filter) {
    return !filter->names.count && !filter->globs.count;
}

bool name_filter_passes(const name_filter *filter, const char *name) {
    size_t index;

    return name_filter_is_empty(filter) || globs_match(&filter->globs, name) ||
           list_search(&filter->names, name, compare_name, &index);
}

const char *name_filter_next_name(const name_filter *filter, const char *name) {
    size_t index;

    list_search(&filter->names, name, compare_name, &index);
    return index < filter->names.count ? filter->names.items[index] : NULL;
}

void name_filter_free(name_filter *filter) {
    list_free(&filter->names);
    list_free(&filter->globs);
}
