#include "store/chunk.h"

#include <stdlib.h>

#include "base/memory.h"

enum { MAX_GROUP_BYTES = COLUMNS_BOUND(sizeof(point) + sizeof(payload), GROUP_POINTS) };

_Static_assert(CHUNK_POINTS / GROUP_POINTS * MAX_GROUP_BYTES + COLUMNS_PADDING <= SPILL_SLOT_BYTES,
               "a chunk that does not compress at all must fit in a parcel");

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

static const uint8_t *decode_group(const uint8_t *in, point *points, payload *payloads,
                                   size_t count) {
    in = columns_decode(in, points, sizeof *points, count);
    return payloads ? columns_decode(in, payloads, sizeof *payloads, count) : in;
}

/* Takes the place of the open group, if there is one. */
static void encode_group(chunk_builder *builder, const point *points, const payload *payloads,
                         size_t count) {
    uint8_t coded[MAX_GROUP_BYTES + COLUMNS_PADDING];
    uint8_t *end = columns_encode(coded, points, sizeof *points, count);

    if (payloads)
        end = columns_encode(end, payloads, sizeof *payloads, count);
    memset(end, 0, COLUMNS_PADDING);
    builder->bytes.size = builder->closed_size;
    buffer_append(&builder->bytes, coded, (size_t)(end - coded) + COLUMNS_PADDING);
    if (count == GROUP_POINTS) {
        builder->closed_size += (size_t)(end - coded);
        builder->prefix = NULL;
    }
}

/* Codes the open group, which has `old` points, again with as many new ones as fit. Returns how
 * many that was.
 */
static size_t top_up_group(chunk_builder *builder, size_t old, const point *points,
                           const payload *payloads, size_t count) {
    point group_points[GROUP_POINTS];
    payload payload_room[GROUP_POINTS], *group_payloads = payloads ? payload_room : NULL;
    size_t taken = at_most(count, GROUP_POINTS - old);

    decode_group(buffer_span(&builder->bytes).data + builder->closed_size, group_points,
                 group_payloads, old);
    memcpy(group_points + old, points, taken * sizeof *points);
    if (payloads)
        memcpy(group_payloads + old, payloads, taken * sizeof *payloads);
    encode_group(builder, group_points, group_payloads, old + taken);
    return taken;
}

static void read_bytes(const chunk *from, buffer *out) {
    size_t shared = from->prefix ? from->closed_size : 0;

    out->size = 0;
    if (from->prefix)
        parcel_read(&from->prefix->coded, (uint8_t *)buffer_reserve(out, from->prefix->coded.size));
    out->size = shared;
    parcel_read(&from->coded, (uint8_t *)buffer_reserve(out, from->coded.size));
    out->size += from->coded.size;
}

void chunk_begin(chunk_builder *builder, chunk *base) {
    *builder = (chunk_builder){.figures = summary_empty(), .bytes = builder->bytes};
    builder->bytes.size = 0;
    if (!base)
        return;

    read_bytes(base, &builder->bytes);
    builder->figures = base->figures;
    builder->closed_size = base->closed_size;
    if (base->closed_size)
        builder->prefix = base->prefix ? base->prefix : base;
}

void chunk_add(chunk_builder *builder, const point *points, const payload *payloads, size_t count) {
    size_t old = (size_t)(builder->figures.count % GROUP_POINTS);
    size_t done = old ? top_up_group(builder, old, points, payloads, count) : 0;

    for (; done < count; done += GROUP_POINTS)
        encode_group(builder, points + done, payloads ? payloads + done : NULL,
                     at_most(count - done, GROUP_POINTS));
    summary_add(&builder->figures, points, payloads, count);
}

chunk *chunk_finish(chunk_builder *builder, budget *memory) {
    chunk *made = must_alloc(sizeof *made);
    span all = buffer_span(&builder->bytes);
    size_t shared = builder->prefix ? builder->closed_size : 0;

    made->figures = builder->figures;
    atomic_init(&made->references, 1);
    made->closed_size = (uint32_t)builder->closed_size;
    made->prefix = builder->prefix ? chunk_retain(builder->prefix) : NULL;
    parcel_init(&made->coded, memory, (span){all.data + shared, all.size - shared});
    chunk_begin(builder, NULL);
    return made;
}

void chunk_decode(const chunk *from, point *points, payload *payloads) {
    size_t count = chunk_count(from);
    buffer bytes = {0};

    read_bytes(from, &bytes);
    const uint8_t *in = buffer_span(&bytes).data;
    for (size_t done = 0; done < count; done += GROUP_POINTS)
        in = decode_group(in, points + done, payloads ? payloads + done : NULL,
                          at_most(count - done, GROUP_POINTS));
    buffer_free(&bytes);
}

chunk *chunk_retain(chunk *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void chunk_release(chunk *shared) {
    while (shared && atomic_fetch_sub(&shared->references, 1) == 1) {
        chunk *prefix = shared->prefix;
        parcel_free(&shared->coded);
        free(shared);
        shared = prefix;
    }
}
