/* Points that have been read from one file and are not in the store yet.
 *
 * The reading thread gathers and compresses them with no lock held. store_commit then shows them
 * all in one instant, so no query sees a later value of a file without the earlier ones.
 */
#ifndef STORE_BATCH_H
#define STORE_BATCH_H

#include "store/point.h"
#include "store/store.h"

/* A zeroed batch is empty. It is reused from commit to commit, and from file to file. */
struct batch {
    LIST(struct draft *) drafts; /* one for each segment that has new points */
    size_t loose_bytes;          /* taken by points that are not compressed yet */
    buffer scratch;
};

/* A segment must get a point before the next commit, which gives it to its source. `detail` is
 * for KIND_OTHER, and NULL otherwise.
 */
segment *segment_new(source *file, label *tag, sample_kind kind, const char *detail,
                     uint32_t epoch);

/* Returns the new point, for the caller to fill in at once. That spares the hot loop a copy.
 * `contents` is NULL exactly if the segment holds scalars.
 */
point *batch_add(batch *points, segment *part, const payload *contents);

/* The batch must be empty. */
void batch_free(batch *points);

/* The two halves of store_commit: before it takes the lock, and while it holds it. */
void batch_seal(batch *points);
void batch_publish(batch *points, source *file);

#endif
