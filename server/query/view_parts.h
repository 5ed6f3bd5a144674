/* What the view_*.c files share. All but view_finish_joining expect the store's lock to be held. */
#ifndef QUERY_VIEW_PARTS_H
#define QUERY_VIEW_PARTS_H

#include "query/view.h"
#include "store/model.h"

/* The next that is chosen, from `*index` on, which moves past it. NULL at the end. */
run *view_next_run(store *data, const name_filter *filter, size_t *index);
const series *view_next_series(const run *owner, const selection *which, size_t *index);

/* Of a settled run, and in no order. */
series_list view_grown_since(const run *owner, uint64_t revision);

/* `only` is the one file whose points are wanted, or NULL. If it `may_join`, the view must then go
 * to view_finish_joining.
 */
series_view view_one_series(run *owner, const series *each, const source *only, bool may_join);

/* Makes the joins that no earlier query has. The lock must not be held. */
void view_finish_joining(store *data, series_view_list *views);

#endif
