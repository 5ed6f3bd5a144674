#include "store/chunk.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/columns.h"

enum { GROUP = COLUMNS_MAX_ROWS };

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

/* Codes the open group of `base` again with as many new points as fit, and returns how many. */
static size_t top_up_group(buffer *out, size_t *closed_size, const chunk *base, const point *points,
                           const payload *payloads, size_t count) {
    point group_points[GROUP];
    payload payload_room[GROUP], *group_payloads = payloads ? payload_room : NULL;
    size_t old = chunk_count(base) % GROUP, taken = at_most(count, GROUP - old);

    decode_group(base->bytes + base->closed_size, group_points, group_payloads, old);
    memcpy(group_points + old, points, taken * sizeof *points);
    if (payloads)
        memcpy(group_payloads + old, payloads, taken * sizeof *payloads);
    encode_group(out, closed_size, group_points, group_payloads, old + taken);
    return taken;
}

chunk *chunk_extend(const chunk *base, const point *points, const payload *payloads, size_t count,
                    buffer *scratch) {
    size_t done = 0, closed_size = base ? base->closed_size : 0;

    scratch->size = 0;
    if (base)
        buffer_append(scratch, base->bytes, closed_size);
    if (base && chunk_count(base) % GROUP)
        done = top_up_group(scratch, &closed_size, base, points, payloads, count);
    for (; done < count; done += GROUP)
        encode_group(scratch, &closed_size, points + done, payloads ? payloads + done : NULL,
                     at_most(count - done, GROUP));

    chunk *made = must_alloc(sizeof *made + scratch->size + COLUMNS_PADDING);
    made->figures = base ? base->figures : summary_empty();
    summary_add(&made->figures, points, payloads, count);
    atomic_init(&made->references, 1);
    made->size = (uint32_t)scratch->size;
    made->closed_size = (uint32_t)closed_size;
    memcpy(made->bytes, scratch->data, scratch->size);
    memset(made->bytes + scratch->size, 0, COLUMNS_PADDING);
    return made;
}

void chunk_decode(const chunk *from, point *points, payload *payloads) {
    const uint8_t *in = from->bytes;
    size_t count = chunk_count(from);

    for (size_t done = 0; done < count; done += GROUP)
        in = decode_group(in, points + done, payloads ? payloads + done : NULL,
                          at_most(count - done, GROUP));
}

chunk *chunk_retain(chunk *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void chunk_release(chunk *shared) {
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1)
        free(shared);
}
