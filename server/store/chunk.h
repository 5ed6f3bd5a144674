/* Up to CHUNK_POINTS consecutive points of one segment, compressed, with their summary.
 *
 * Every chunk is immutable and counts its references, so a reply can read it with no lock held. A
 * segment grows by replacing its last chunk with a longer one. The bytes are groups of GROUP_POINTS
 * points, each followed by its payloads if it has any, and are the same however the points came.
 * Only the last group is ever coded again. The longer chunk shares the others until it is full, so
 * a few new points for each of thousands of tags copy little.
 */
#ifndef STORE_CHUNK_H
#define STORE_CHUNK_H

#include <stdatomic.h>

#include "store/budget.h"
#include "store/columns.h"
#include "store/summary.h"

enum { CHUNK_POINTS = 1024, GROUP_POINTS = COLUMNS_MAX_ROWS };

typedef struct chunk chunk;

/* Keeps the bytes of chunks outside the store, as the cache does. Any thread may call these. */
typedef struct shelf {
    /* Appends the chunk's bytes to `out`, and cannot fail. No lock may be held. */
    void (*read)(struct shelf *self, const chunk *wanted, buffer *out);
    /* Is called once for each chunk that goes, perhaps under the store's lock. */
    void (*release)(struct shelf *self);
} shelf;

/* A chunk's bytes as one run. */
typedef struct {
    uint32_t size, checksum;
    uint32_t open_at; /* where the full groups end */
} chunk_coding;

struct chunk {
    summary figures;
    atomic_uint references;
    uint32_t open_at;            /* where the full groups end among its own bytes */
    struct shared_groups *first; /* those that come before its own, or NULL */
    shelf *shelved;              /* where its own are, or NULL if they are in the budget */
    union {
        parcel kept;
        struct {
            uint64_t offset, place; /* for the shelf to find it by */
            uint32_t size, checksum;
        } on_shelf;
    };
};

/* Returns a new chunk with the points of `base`, which may be NULL, and then these. They must fit.
 * `payloads` is NULL for scalars. `scratch` is only used meanwhile.
 */
chunk *chunk_extend(const chunk *base, const point *points, const payload *payloads, size_t count,
                    budget *memory, buffer *scratch);

/* For bytes that chunk_read_bytes once gave. The first leaves them where they are. */
chunk *chunk_from_shelf(const summary *figures, chunk_coding coding, shelf *on, uint64_t offset,
                        uint64_t place);
chunk *chunk_from_bytes(const summary *figures, chunk_coding coding, const uint8_t *bytes,
                        budget *memory);

/* These four may wait for the disk, so hold no lock. */

/* Fills in `chunk_count` points. `payloads` is NULL exactly if it was when the chunk was made.
 * Whatever the bytes are, it reads none outside them.
 */
void chunk_decode(const chunk *from, point *points, payload *payloads);

/* Appends them to `out`. */
void chunk_read_bytes(const chunk *from, buffer *out);

/* Appends the bytes that a chunk of its first `count` points has. */
void chunk_code_first(const chunk *from, size_t count, bool has_payloads, buffer *out);

/* It reads the bytes only if the chunk shares some. */
chunk_coding chunk_describe(const chunk *of);

size_t chunk_size(const chunk *of); /* of its bytes */

chunk *chunk_retain(chunk *shared);
void chunk_release(chunk *shared); /* accepts NULL */

static inline size_t chunk_count(const chunk *of) {
    return of ? (size_t)of->figures.count : 0;
}

#endif
