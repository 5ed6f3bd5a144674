/* A reader's place in the cache: it loads what an earlier process has read of the log, and decides
 * when more is worth saving. One thread at a time may use it. A zeroed one has done neither.
 */
#ifndef CACHE_BOOKMARK_H
#define CACHE_BOOKMARK_H

#include "cache/cache.h"
#include "formats/format.h"
#include "os/stamp.h"

typedef struct {
    uint64_t key;      /* of the log's entry, or 0 before that is wanted */
    uint64_t saved_to; /* how much of the log the cache holds, or was last offered */
    uint64_t overhead; /* what a save was last found to cost, beyond the chunks that are new */
    bool has_caught_up;
} bookmark;

/* A log that is open. All is borrowed. */
typedef struct {
    cache *kept; /* may be NULL */
    const format *written_in;
    int fd;
    stamp now;
    sink_origin origin;
} bookmarked_log;

/* What has been read of a log. */
typedef struct {
    sink into;
    void *of_format;
    uint64_t file_size; /* at the last turn */
} reading_state;

/* Returns whether the cache has the log. If so, its points are committed
 * to a source that is not attached. `points` is empty before and after.
 */
bool bookmark_load(bookmark *mark, const bookmarked_log *log, batch *points, reading_state *loaded);

/* Whether bookmark_update would probably save. */
bool bookmark_is_due(const bookmark *mark, const bookmarked_log *log, turn_result result);

/* Call it after a turn's commit. */
void bookmark_update(bookmark *mark, const bookmarked_log *log, sink *into, void *of_format,
                     turn_result result);

#endif
