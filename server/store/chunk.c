#include "store/chunk.h"

#include <stdlib.h>

#include "base/memory.h"
#include "os/processor.h"

enum { MAX_GROUP_BYTES = COLUMNS_BOUND(sizeof(point) + sizeof(payload), GROUP_POINTS) };

_Static_assert(CHUNK_POINTS / GROUP_POINTS * MAX_GROUP_BYTES <= SPILL_SLOT_BYTES,
               "a chunk that does not compress at all must fit in a parcel");

/* One or more full groups. */
typedef struct shared_groups {
    atomic_uint references;
    struct shared_groups *earlier;
    parcel kept;
} shared_groups;

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

static shared_groups *shared_retain(shared_groups *last) {
    if (last)
        atomic_fetch_add_explicit(&last->references, 1, memory_order_relaxed);
    return last;
}

static void shared_release(shared_groups *last) {
    while (last && atomic_fetch_sub(&last->references, 1) == 1) {
        shared_groups *earlier = last->earlier;
        parcel_free(&last->kept);
        free(last);
        last = earlier;
    }
}

static size_t shared_size(const shared_groups *last) {
    size_t size = 0;

    for (; last; last = last->earlier)
        size += last->kept.size;
    return size;
}

static void read_shared(const shared_groups *last, buffer *out) {
    size_t size = shared_size(last);
    uint8_t *end = (uint8_t *)buffer_reserve(out, size) + size;

    for (const shared_groups *each = last; each; each = each->earlier)
        parcel_read(&each->kept, end -= each->kept.size);
    out->size += size;
}

static void read_own(const chunk *from, buffer *out) {
    if (from->shelved) {
        from->shelved->read(from->shelved, from, out);
        return;
    }
    parcel_read(&from->kept, (uint8_t *)buffer_reserve(out, from->kept.size));
    out->size += from->kept.size;
}

void chunk_read_bytes(const chunk *from, buffer *out) {
    if (from->first)
        read_shared(from->first, out);
    read_own(from, out);
}

/* Decodes the groups from `start` on. */
static void decode(buffer *bytes, size_t start, point *points, payload *payloads, size_t count) {
    memset(buffer_reserve(bytes, COLUMNS_PADDING), 0, COLUMNS_PADDING);

    span rest = span_after(buffer_span(bytes), start);
    for (size_t done = 0; done < count; done += GROUP_POINTS) {
        size_t rows = at_most(count - done, GROUP_POINTS);
        columns_decode(&rest, points + done, sizeof *points, rows);
        if (payloads)
            columns_decode(&rest, payloads + done, sizeof *payloads, rows);
    }
}

/* Appends groups, and moves `*open_at` to the end of the last full one. */
static void encode_groups(buffer *bytes, size_t *open_at, const point *points,
                          const payload *payloads, size_t count) {
    for (size_t done = 0; done < count; done += GROUP_POINTS) {
        size_t rows = at_most(count - done, GROUP_POINTS);
        size_t room = COLUMNS_BOUND(sizeof *points + (payloads ? sizeof *payloads : 0), rows);
        uint8_t *start = (uint8_t *)buffer_reserve(bytes, room + COLUMNS_PADDING);
        uint8_t *end = columns_encode(start, points + done, sizeof *points, rows);

        if (payloads)
            end = columns_encode(end, payloads + done, sizeof *payloads, rows);
        bytes->size += (size_t)(end - start);
        if (rows == GROUP_POINTS)
            *open_at = bytes->size;
    }
}

/* Codes the open group, which has `old` points, again with as many new ones as fit. Returns how
 * many that was.
 */
static size_t top_up_group(buffer *bytes, size_t *open_at, size_t old, const point *points,
                           const payload *payloads, size_t count) {
    point group_points[GROUP_POINTS];
    payload payload_room[GROUP_POINTS], *group_payloads = payloads ? payload_room : NULL;
    size_t taken = at_most(count, GROUP_POINTS - old);

    decode(bytes, *open_at, group_points, group_payloads, old);
    memcpy(group_points + old, points, taken * sizeof *points);
    if (payloads)
        memcpy(group_payloads + old, payloads, taken * sizeof *payloads);
    bytes->size = *open_at;
    encode_groups(bytes, open_at, group_points, group_payloads, old + taken);
    return taken;
}

static chunk *chunk_new(const summary *figures, size_t open_at) {
    chunk *made = must_alloc(sizeof *made);

    made->figures = *figures;
    atomic_init(&made->references, 1);
    made->open_at = (uint32_t)open_at;
    made->first = NULL;
    made->shelved = NULL;
    return made;
}

/* Puts the full groups among `bytes` after those that `base` shares. */
static void share_groups(chunk *made, const chunk *base, span *bytes, budget *memory) {
    made->first = shared_retain(base->first);
    if (!made->open_at)
        return;

    shared_groups *added = must_alloc(sizeof *added);
    atomic_init(&added->references, 1);
    added->earlier = made->first;
    parcel_init(&added->kept, memory, (span){bytes->data, made->open_at}, LIFE_LONG);
    *bytes = span_after(*bytes, made->open_at);
    made->first = added;
    made->open_at = 0;
}

chunk *chunk_extend(const chunk *base, const point *points, const payload *payloads, size_t count,
                    budget *memory, buffer *scratch) {
    size_t old = chunk_count(base) % GROUP_POINTS, open_at = 0;
    bool shares = base && chunk_count(base) + count < CHUNK_POINTS;
    summary figures = base ? base->figures : summary_empty();

    scratch->size = 0;
    if (base && base->first && !shares)
        read_shared(base->first, scratch);
    if (base) {
        open_at = scratch->size + base->open_at;
        read_own(base, scratch);
    }

    size_t done = old ? top_up_group(scratch, &open_at, old, points, payloads, count) : 0;
    encode_groups(scratch, &open_at, points + done, payloads ? payloads + done : NULL,
                  count - done);
    summary_add(&figures, points, payloads, count);

    chunk *made = chunk_new(&figures, open_at);
    span bytes = buffer_span(scratch);
    if (shares)
        share_groups(made, base, &bytes, memory);
    parcel_init(&made->kept, memory, bytes, figures.count < CHUNK_POINTS ? LIFE_SHORT : LIFE_LONG);
    return made;
}

chunk *chunk_from_shelf(const summary *figures, chunk_coding coding, shelf *on, uint64_t offset,
                        uint64_t place) {
    chunk *made = chunk_new(figures, coding.open_at);

    made->shelved = on;
    made->on_shelf.offset = offset;
    made->on_shelf.place = place;
    made->on_shelf.size = coding.size;
    made->on_shelf.checksum = coding.checksum;
    return made;
}

chunk *chunk_from_bytes(const summary *figures, chunk_coding coding, const uint8_t *bytes,
                        budget *memory) {
    chunk *made = chunk_new(figures, coding.open_at);

    parcel_init(&made->kept, memory, (span){bytes, coding.size}, LIFE_LONG);
    return made;
}

chunk_coding chunk_describe(const chunk *of) {
    if (of->shelved)
        return (chunk_coding){of->on_shelf.size, of->on_shelf.checksum, of->open_at};
    if (!of->first)
        return (chunk_coding){of->kept.size, of->kept.checksum, of->open_at};

    buffer bytes = {0};
    chunk_read_bytes(of, &bytes);

    chunk_coding coding = {(uint32_t)bytes.size, processor_crc32c()(bytes.data, bytes.size),
                           (uint32_t)bytes.size - of->kept.size};
    buffer_free(&bytes);
    return coding;
}

void chunk_decode(const chunk *from, point *points, payload *payloads) {
    buffer bytes = {0};

    chunk_read_bytes(from, &bytes);
    decode(&bytes, 0, points, payloads, chunk_count(from));
    buffer_free(&bytes);
}

void chunk_code_first(const chunk *from, size_t count, bool has_payloads, buffer *out) {
    point *points = must_alloc(CHUNK_POINTS * sizeof *points);
    payload *payloads = has_payloads ? must_alloc(CHUNK_POINTS * sizeof *payloads) : NULL;
    size_t open_at;

    chunk_decode(from, points, payloads);
    encode_groups(out, &open_at, points, payloads, count);
    free(payloads);
    free(points);
}

size_t chunk_size(const chunk *of) {
    return shared_size(of->first) + (of->shelved ? of->on_shelf.size : of->kept.size);
}

chunk *chunk_retain(chunk *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void chunk_release(chunk *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;

    shared_release(shared->first);
    if (shared->shelved)
        shared->shelved->release(shared->shelved);
    else
        parcel_free(&shared->kept);
    free(shared);
}
