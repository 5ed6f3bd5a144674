/* Up to CHUNK_POINTS consecutive points of one segment, compressed, with their summary.
 *
 * Every chunk is immutable and counts its references, so a reply can read it with no lock held. A
 * segment grows by replacing its last chunk with a longer copy. The bytes are groups of
 * COLUMNS_MAX_ROWS points, each followed by its payloads if it has any. Only the last group is
 * ever coded again, and the result does not depend on how the points arrived.
 */
#ifndef STORE_CHUNK_H
#define STORE_CHUNK_H

#include <stdatomic.h>

#include "store/budget.h"
#include "store/summary.h"

enum { CHUNK_POINTS = 1024 };

typedef struct {
    summary figures;
    atomic_uint references;
    uint32_t closed_size; /* of the full groups among the bytes */
    parcel coded;         /* with the padding that columns.h asks for */
} chunk;

/* A new chunk with the points of `base`, which may be NULL, and then `count` more that must fit.
 * `payloads` is NULL for scalars.
 */
chunk *chunk_extend(budget *memory, const chunk *base, const point *points, const payload *payloads,
                    size_t count, buffer *scratch);

/* Fills in `chunk_count` points. `payloads` is NULL exactly if it was when the chunk was made. */
void chunk_decode(const chunk *from, point *points, payload *payloads);

chunk *chunk_retain(chunk *shared);
void chunk_release(chunk *shared); /* accepts NULL */

static inline size_t chunk_count(const chunk *of) {
    return of ? (size_t)of->figures.count : 0;
}

#endif
