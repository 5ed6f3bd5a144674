/* One log's file in the cache.
 *
 *     header | chunks' bytes | index | more chunks' bytes | a newer index | ...
 *
 * An index has a row for each chunk, and then the state from which reading goes on. Bytes are only
 * ever added, and the header, which points to the newest index, is written last. So readers need no
 * lock, and a writer may be killed at any moment. The header, the index and each chunk have a
 * checksum, so nothing is ever flushed to the disk.
 */
#ifndef CACHE_ENTRY_H
#define CACHE_ENTRY_H

#include "cache/cache.h"
#include "load/saved.h"
#include "os/stamp.h"

/* The log that an entry is of. */
typedef struct {
    cache *kept;
    uint64_t key;
    int fd;
    stamp now;
} entry_subject;

typedef struct {
    uint64_t key;
    stamp seen;     /* of the log, when the entry was last used */
    uint64_t taken; /* how much of the log it holds */
    uint64_t ends_hash;
    uint64_t index_offset, index_size, chunk_count;
    uint32_t index_checksum, checksum;
} entry_header;

typedef struct {
    summary figures;
    chunk_coding coding;
    uint64_t place; /* see placed_chunk */
    uint64_t offset;
} entry_row;

typedef struct {
    int fd;
    entry_header header;
    entry_row *rows; /* the index; owned */
    span state;      /* borrowed from that */
} entry;

/* Returns false if there is none that is intact, and of what the log now begins with. */
bool entry_open(entry *opened, const entry_subject *log);

/* Notes that it is in use, and that the log is as it is now. */
void entry_touch(entry *opened, const entry_subject *log);

/* Set `fd` to -1 first to keep that open. */
void entry_close(entry *opened);

/* Appends a chunk's bytes to `out`, and returns whether they are intact. */
bool entry_read_chunk(int fd, uint64_t offset, chunk_coding coding, buffer *out);

/* Writes the chunks that the entry lacks, and an index. If that fails, it stays as it was or goes.
 */
void entry_save(const entry_subject *log, uint64_t taken, const placed_chunk_list *chunks,
                span state);

#endif
