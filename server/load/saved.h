/* What the cache keeps of a sink: its facts, its tags, and which chunks each segment has. */
#ifndef LOAD_SAVED_H
#define LOAD_SAVED_H

#include "base/archive.h"
#include "load/sink.h"

/* A chunk, and a hash of its place: its tag, kind, epoch and index. Reading the same log again
 * gives each place the same points.
 */
typedef struct {
    uint64_t place;
    chunk *points;
    bool has_payloads;
} placed_chunk;

typedef LIST(placed_chunk) placed_chunk_list;

/* The committed chunks, segment by segment. They are borrowed until the next commit. */
placed_chunk_list sink_list_chunks(const sink *from);

/* All but the damage, whose causes only the format knows. Loading takes a new sink, and hands
 * `chunks`, which are as sink_list_chunks gave them, to their segments in `points`. Commit that
 * even if the archive fails. Saving uses neither.
 */
void sink_archive(sink *into, archive *kept, const placed_chunk_list *chunks, batch *points);

#endif
