/* Up to CHUNK_POINTS consecutive points of one segment, compressed, with their summary.
 *
 * Every chunk is immutable and counts its references, so a reply can read it with no lock held. A
 * segment grows by replacing its last chunk with a longer copy. The bytes are groups of
 * GROUP_POINTS points, each followed by its payloads if it has any. Only the last group is
 * ever coded again. Until that fills up, the copies share the others, so a live run that adds one
 * point to each of thousands of tags copies little.
 */
#ifndef STORE_CHUNK_H
#define STORE_CHUNK_H

#include <stdatomic.h>

#include "store/budget.h"
#include "store/columns.h"
#include "store/summary.h"

enum { CHUNK_POINTS = 1024, GROUP_POINTS = COLUMNS_MAX_ROWS };

typedef struct chunk {
    summary figures;
    atomic_uint references;
    uint32_t closed_size; /* of the full groups among the bytes */
    struct chunk *prefix; /* if set, it has those groups, and `coded` has only the open one */
    parcel coded;         /* with the padding that columns.h asks for */
} chunk;

/* A chunk in the making. The same bytes come of it however its points are split over calls. */
typedef struct {
    summary figures;
    buffer bytes;
    size_t closed_size;
    chunk *prefix; /* borrowed: an earlier chunk with the same full groups, or NULL */
} chunk_builder;

/* Starts a zeroed or used builder with the points of `base`, which may be NULL, and must
 * last until chunk_finish.
 */
void chunk_begin(chunk_builder *builder, chunk *base);

/* The points must fit. `payloads` is NULL for scalars. It is quickest to add whole groups. */
void chunk_add(chunk_builder *builder, const point *points, const payload *payloads, size_t count);

/* Leaves the builder empty. Its `bytes` are the caller's to free in the end. */
chunk *chunk_finish(chunk_builder *builder, budget *memory);

/* Fills in `chunk_count` points. `payloads` is NULL exactly if it was when the chunk was made. */
void chunk_decode(const chunk *from, point *points, payload *payloads);

chunk *chunk_retain(chunk *shared);
void chunk_release(chunk *shared); /* accepts NULL */

static inline size_t chunk_count(const chunk *of) {
    return of ? (size_t)of->figures.count : 0;
}

#endif
