/* Keeps a run settled through a commit that only lengthens its curves, as nearly every one does.
 * That costs the same however many files and tags the run has. Any other commit leaves the run to
 * run_settle. The store's lock must be held.
 */
#ifndef STORE_GROWTH_H
#define STORE_GROWTH_H

#include "store/model.h"

/* How a segment ended before the commit. */
typedef struct {
    segment *part;
    moment last;
    int64_t low_step;
    uint64_t points;
} former_end;

typedef LIST(former_end) former_end_list;

/* Before the batch is published. */
former_end_list growth_begin(const source *file, const batch *points);

/* After that, and once the run has its new revision. `stale` are the facts that were replaced.
 * Frees `ends`.
 */
void growth_finish(const source *file, former_end_list *ends, const file_facts *stale);

#endif
