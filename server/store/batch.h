/* Points that have been read from one file and are not in the store yet.
 *
 * The reading thread gathers and compresses them with no lock held. store_commit then shows them
 * all in one instant, so no query sees a later value of a file without the earlier ones.
 */
#ifndef STORE_BATCH_H
#define STORE_BATCH_H

#include "base/arena.h"
#include "store/chunk.h"
#include "store/stash.h"
#include "store/store.h"

typedef LIST(chunk *) chunk_list;

/* A segment's new points. It lasts until the batch is committed. */
typedef struct draft {
    point *next, *limit; /* among `points`: where the next one goes, and where room must be made */
    point *points;       /* loose: not in a chunk yet */
    payload *payloads;
    stash *earlier;      /* those before them, or NULL */
    uint32_t capacity;   /* a power of two, and at most a chunk */
    uint32_t base_count; /* of the chunk that they continue */

    uint64_t visit; /* 0 at first, and for its filler to mark it by */

    segment *part;
    chunk_list chunks; /* the first takes the place of the segment's last, if that is not full */
    moment first, last;
} draft;

/* A zeroed batch is empty. It is reused from commit to commit, and from file to file. */
struct batch {
    LIST(draft *) drafts; /* one for each segment that has new points */
    size_t held_bytes;    /* by those, apart from their chunks, which the budget has */
    size_t allowance;     /* past it, a draft gets room for only a few points; 0 for the least */
    arena memory;
    buffer scratch;
};

/* A segment must get a point before the next commit, which gives it to its source. `detail` is that
 * of its first sample.
 */
segment *segment_new(source *file, label *tag, sample_kind kind, const char *detail,
                     uint32_t epoch);

/* Before its first commit: says that its file names its kind outright. See store_declared_kind. */
void segment_declare_kind(segment *part);

/* Returns the new point, for the caller to fill in at once. That spares the hot loop a copy.
 * `contents` is NULL exactly if the segment holds scalars.
 */
point *batch_add(batch *points, segment *part, const payload *contents);

/* batch_add for scalars, in two steps. A draft must get a point before the commit. */
draft *batch_draft(batch *points, segment *part);
void draft_make_room(batch *points, draft *pending);

/* How many points may be put at `next`: one or more. */
static inline size_t draft_room(batch *points, draft *pending) {
    if (pending->next == pending->limit)
        draft_make_room(points, pending);
    return (size_t)(pending->limit - pending->next);
}

static inline point *draft_add(batch *points, draft *pending) {
    draft_room(points, pending);
    return pending->next++;
}

/* For a new segment whose points are compressed already: takes over its chunks, one by one. `first`
 * and `last` are those of the whole segment. Commit them before any point is added.
 */
void batch_add_chunk(batch *points, segment *part, chunk *added, moment first, moment last);

/* A committed segment, as it takes to make it again. All is borrowed until the next commit. */
typedef struct {
    segment *self;
    const char *tag, *detail;
    sample_kind kind;
    uint32_t epoch;
    bool declares_kind;
    moment first, last;
    chunk *const *chunks;
    size_t chunk_count;
} segment_outline;

/* These are for the thread that reads the file. */
size_t source_segment_count(const source *file);
segment_outline source_outline(const source *file, size_t index);
budget *source_budget(const source *file);

/* The batch must be empty. */
void batch_free(batch *points);

/* The two halves of store_commit: before it takes the lock, and while it holds it. */
void batch_seal(batch *points);
void batch_publish(batch *points, source *file);

#endif
