#include "store/chunk.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/columns.h"

enum { GROUP = COLUMNS_MAX_ROWS };

_Static_assert(CHUNK_POINTS *(sizeof(point) + sizeof(payload)) * 3 / 2 <= SPILL_SLOT_BYTES,
               "a chunk that does not compress at all must fit in a parcel");

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

static const uint8_t *decode_group(const uint8_t *in, point *points, payload *payloads,
                                   size_t count) {
    in = columns_decode(in, points, sizeof *points, count);
    return payloads ? columns_decode(in, payloads, sizeof *payloads, count) : in;
}

/* Appends a group, and moves `closed_size` past it if it is full. */
static void encode_group(buffer *out, size_t *closed_size, const point *points,
                         const payload *payloads, size_t count) {
    size_t bound = columns_bound(sizeof *points + sizeof *payloads, count) + COLUMNS_PADDING;
    uint8_t *start = (uint8_t *)buffer_reserve(out, bound);
    uint8_t *end = columns_encode(start, points, sizeof *points, count);

    if (payloads)
        end = columns_encode(end, payloads, sizeof *payloads, count);
    out->size += (size_t)(end - start);
    if (count == GROUP)
        *closed_size = out->size;
}

/* Codes the open group, which starts at `closed_size` and has `old` points, again with as many new
 * ones as fit. Returns how many that was.
 */
static size_t top_up_group(buffer *out, size_t *closed_size, size_t old, const point *points,
                           const payload *payloads, size_t count) {
    point group_points[GROUP];
    payload payload_room[GROUP], *group_payloads = payloads ? payload_room : NULL;
    size_t taken = at_most(count, GROUP - old);

    decode_group((const uint8_t *)out->data + *closed_size, group_points, group_payloads, old);
    memcpy(group_points + old, points, taken * sizeof *points);
    if (payloads)
        memcpy(group_payloads + old, payloads, taken * sizeof *payloads);
    encode_group(out, closed_size, group_points, group_payloads, old + taken);
    return taken;
}

chunk *chunk_extend(budget *memory, const chunk *base, const point *points, const payload *payloads,
                    size_t count, buffer *scratch) {
    size_t done = 0, closed_size = base ? base->closed_size : 0, old = chunk_count(base) % GROUP;

    scratch->size = 0;
    if (base)
        parcel_read(&base->coded, (uint8_t *)buffer_reserve(scratch, base->coded.size));
    scratch->size = closed_size;
    if (old)
        done = top_up_group(scratch, &closed_size, old, points, payloads, count);
    for (; done < count; done += GROUP)
        encode_group(scratch, &closed_size, points + done, payloads ? payloads + done : NULL,
                     at_most(count - done, GROUP));
    buffer_append(scratch, (uint8_t[COLUMNS_PADDING]){0}, COLUMNS_PADDING);

    chunk *made = must_alloc(sizeof *made);
    made->figures = base ? base->figures : summary_empty();
    summary_add(&made->figures, points, payloads, count);
    atomic_init(&made->references, 1);
    made->closed_size = (uint32_t)closed_size;
    parcel_init(&made->coded, memory, buffer_span(scratch));
    return made;
}

void chunk_decode(const chunk *from, point *points, payload *payloads) {
    uint8_t *bytes = must_alloc(from->coded.size);
    const uint8_t *in = bytes;
    size_t count = chunk_count(from);

    parcel_read(&from->coded, bytes);
    for (size_t done = 0; done < count; done += GROUP)
        in = decode_group(in, points + done, payloads ? payloads + done : NULL,
                          at_most(count - done, GROUP));
    free(bytes);
}

chunk *chunk_retain(chunk *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void chunk_release(chunk *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;

    parcel_free(&shared->coded);
    free(shared);
}
