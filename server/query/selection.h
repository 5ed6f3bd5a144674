/* Which runs and series a query is about. */
#ifndef QUERY_SELECTION_H
#define QUERY_SELECTION_H

#include "base/list.h"
#include "sample/kind.h"

/* Passes a name that is among `names` or matches one of `globs`. An empty filter passes all. */
typedef struct {
    string_list names; /* sorted */
    string_list globs;
} name_filter;

typedef struct {
    name_filter runs, tags;
    unsigned kinds;      /* KIND_BITs */
    bool only_nonfinite; /* series with a non-finite point, superseded or not */
    bool with_hparams;   /* in the views of runs, which otherwise have none */
    bool may_join;       /* many short segments may come as one: see store/join.h */
    size_t offset, limit;
} selection;

selection selection_all(void);

/* Everything of one run. It borrows `*name`, and is not freed. */
selection selection_of_run(const char **name);

/* The same choice without its offset and limit. It borrows the filters. */
selection selection_unpaged(const selection *which);

void selection_free(selection *which);

/* Counts one more item of a list in `*seen`, and says whether it is on the page asked for. */
bool selection_on_page(const selection *which, size_t *seen);

/* Whether any of the patterns matches the whole name. `*` crosses `/`. */
bool globs_match(const string_list *globs, const char *name);

void name_filter_add_name(name_filter *filter, const char *name);
bool name_filter_is_empty(const name_filter *filter);
bool name_filter_passes(const name_filter *filter, const char *name);

/* The first of the filter's names that is not below `name`, or NULL. */
const char *name_filter_next_name(const name_filter *filter, const char *name);

void name_filter_free(name_filter *filter);

#endif
