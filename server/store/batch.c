#include "store/batch.h"

#include "base/memory.h"
#include "store/model.h"

enum { MIN_LOOSE_POINTS = 8, MIN_ALLOWANCE = 2 << 20 };

/* Arrays that lay a power of two apart would compete for the same lines of a processor's cache. */
enum { SKEW_BYTES = 64 };

segment *segment_new(source *file, label *tag, sample_kind kind, const char *detail,
                     uint32_t epoch) {
    segment *part = must_alloc(sizeof *part);

    *part = (segment){.source = file,
                      .tag = label_retain(tag),
                      .detail = detail ? label_new(detail) : NULL,
                      .kind = kind,
                      .epoch = epoch,
                      .low_step = INT64_MAX,
                      .high_step = INT64_MIN};
    return part;
}

void segment_declare_kind(segment *part) {
    part->declares_kind = true;
}

/* The last chunk, if that is not full. */
static chunk *open_chunk(const chunk_list *chunks) {
    chunk *last = chunks->count ? chunks->items[chunks->count - 1] : NULL;
    return chunk_count(last) < CHUNK_POINTS ? last : NULL;
}

/* Memory that lasts until the commit. */
static void *hold(batch *points, size_t size) {
    points->held_bytes += size;
    return must_succeed(arena_alloc(&points->memory, size));
}

/* The chunk that the loose points continue, or NULL. */
static chunk *base_of(const draft *pending) {
    return pending->chunks.count ? open_chunk(&pending->chunks)
                                 : open_chunk(&pending->part->chunks);
}

static size_t loose_count(const draft *pending) {
    return (size_t)(pending->next - pending->points);
}

static size_t count_before_loose(const draft *pending) {
    return pending->base_count + (pending->earlier ? pending->earlier->count : 0);
}

/* The points are compressed where they end a chunk, a group, or an even part of one. */
static void set_limit(draft *pending) {
    pending->base_count = (uint32_t)chunk_count(base_of(pending));

    size_t room = pending->capacity - (count_before_loose(pending) & (pending->capacity - 1));
    pending->limit = pending->points + room;
}

static void resize(batch *points, draft *pending, size_t capacity) {
    const draft old = *pending;
    size_t count = old.points ? loose_count(&old) : 0;

    pending->capacity = (uint32_t)capacity;
    pending->points = hold(points, capacity * sizeof(point) + (old.points ? SKEW_BYTES : 0));
    pending->next = pending->points + count;
    if (old.points)
        memcpy(pending->points, old.points, count * sizeof(point));

    if (kind_has_payload(pending->part->kind)) {
        pending->payloads = hold(points, capacity * sizeof(payload));
        if (old.payloads)
            memcpy(pending->payloads, old.payloads, count * sizeof(payload));
    }
    set_limit(pending);
}

static draft *add_draft(batch *points, segment *part) {
    if (!points->drafts.count)
        points->memory.budget = SIZE_MAX;
    part->pending = hold(points, sizeof *part->pending);
    *part->pending = (draft){.part = part};
    *list_add(&points->drafts) = part->pending;
    return part->pending;
}

draft *batch_draft(batch *points, segment *part) {
    if (!part->pending)
        resize(points, add_draft(points, part), MIN_LOOSE_POINTS);
    return part->pending;
}

void batch_add_chunk(batch *points, segment *part, chunk *added, moment first, moment last) {
    draft *pending = part->pending ? part->pending : add_draft(points, part);

    *list_add(&pending->chunks) = added;
    pending->first = first;
    pending->last = last;
}

static void extend(batch *points, draft *pending, const point *added, size_t count) {
    chunk *base = base_of(pending);
    chunk *longer = chunk_extend(base, added, pending->payloads, count,
                                 pending->part->source->memory, &points->scratch);

    if (!pending->chunks.count)
        pending->first = (moment){added->step, added->time};
    else if (base)
        chunk_release(pending->chunks.items[--pending->chunks.count]);
    *list_add(&pending->chunks) = longer;
    pending->last = (moment){added[count - 1].step, added[count - 1].time};
}

static void compress(batch *points, draft *pending) {
    size_t count = loose_count(pending);

    if (pending->earlier && pending->earlier->count) {
        point all[GROUP_POINTS];
        size_t stashed = stash_take(pending->earlier, all);
        memcpy(all + stashed, pending->points, count * sizeof(point));
        extend(points, pending, all, stashed + count);
    } else if (count) {
        extend(points, pending, pending->points, count);
    }
    pending->next = pending->points;
    set_limit(pending);
}

/* Each draft may have an equal share of the allowance. */
static size_t affordable_bytes(const batch *points) {
    size_t allowance = points->allowance > MIN_ALLOWANCE ? points->allowance : MIN_ALLOWANCE;
    size_t left = allowance > points->held_bytes ? allowance - points->held_bytes : 0;
    size_t share = allowance / 8 * 7 / points->drafts.count;

    return share < left ? share : left;
}

static size_t stash_bytes(size_t capacity) {
    return sizeof(stash) + (capacity - MIN_LOOSE_POINTS) * sizeof(stashed_point);
}

static bool may_stash(const draft *pending) {
    return pending->capacity == MIN_LOOSE_POINTS && !pending->payloads &&
           point_value(pending->points).type == NUMBER_FLOAT32;
}

/* The stash and the loose points together are `stride` or more, and at most a group. */
static void start_stash(batch *points, draft *pending, size_t stride, size_t room) {
    while (stride < GROUP_POINTS && stash_bytes(2 * stride) <= room)
        stride *= 2;
    pending->earlier = hold(points, stash_bytes(stride));
    *pending->earlier = (stash){.capacity = (uint32_t)(stride - MIN_LOOSE_POINTS)};
}

/* More points at a time are quicker to compress. Those with payloads gain nothing past a group. */
static void enlarge(batch *points, draft *pending) {
    size_t room = affordable_bytes(points), capacity = pending->capacity;
    size_t row_size = sizeof(point) + (pending->payloads ? sizeof(payload) : 0);
    size_t most = pending->payloads || capacity < GROUP_POINTS ? GROUP_POINTS : CHUNK_POINTS;

    while (capacity < most && 2 * capacity * row_size <= room)
        capacity *= 2;
    if (capacity == pending->capacity)
        return;
    if (capacity < GROUP_POINTS && may_stash(pending))
        start_stash(points, pending, capacity, room);
    else
        resize(points, pending, capacity);
}

static bool stash_loose(draft *pending) {
    size_t count = loose_count(pending), before = count_before_loose(pending);
    size_t stride = pending->earlier->capacity + MIN_LOOSE_POINTS;

    if (!((before + count) & (stride - 1)) || !stash_add(pending->earlier, pending->points, count))
        return false;
    pending->next = pending->points;
    pending->limit = pending->points + MIN_LOOSE_POINTS;
    return true;
}

void draft_make_room(batch *points, draft *pending) {
    if (!pending->earlier)
        enlarge(points, pending);
    if (pending->next == pending->limit && !(pending->earlier && stash_loose(pending)))
        compress(points, pending);
}

point *batch_add(batch *points, segment *part, const payload *contents) {
    draft *pending = batch_draft(points, part);
    point *added = draft_add(points, pending);

    if (pending->payloads)
        pending->payloads[added - pending->points] = *contents;
    return added;
}

void batch_seal(batch *points) {
    for (size_t i = 0; i < points->drafts.count; i++) {
        draft *pending = points->drafts.items[i];
        if (pending->points)
            compress(points, pending);
    }
}

static void publish(draft *pending, source *file) {
    segment *part = pending->part;
    chunk *continued = open_chunk(&part->chunks);

    if (!part->chunks.count) {
        part->first = pending->first;
        *list_add(&file->segments) = part;
    }
    if (continued) {
        file->points -= chunk_count(continued);
        chunk_release(continued);
        part->chunks.count--;
    }

    for (size_t i = 0; i < pending->chunks.count; i++) {
        chunk *added = pending->chunks.items[i];
        *list_add(&part->chunks) = added;
        file->points += chunk_count(added);
        file->nonfinite_segment_count += !part->has_nonfinite && added->figures.nonfinite;
        part->has_nonfinite |= added->figures.nonfinite > 0;
        if (added->figures.high_step > part->high_step)
            part->high_step = added->figures.high_step;
        if (added->figures.low_step < part->low_step)
            part->low_step = added->figures.low_step;
    }
    file->has_many_steps |= part->low_step < part->high_step;
    part->last = pending->last;
    part->pending = NULL;
}

void batch_publish(batch *points, source *file) {
    for (size_t i = 0; i < points->drafts.count; i++) {
        draft *pending = points->drafts.items[i];
        publish(pending, file);
        list_free(&pending->chunks);
    }
    points->drafts.count = 0;
    points->held_bytes = 0;
    arena_reset(&points->memory, 0);
}

size_t source_segment_count(const source *file) {
    return file->segments.count;
}

segment_outline source_outline(const source *file, size_t index) {
    segment *part = file->segments.items[index];

    return (segment_outline){.self = part,
                             .tag = part->tag->text,
                             .detail = part->detail ? part->detail->text : NULL,
                             .kind = part->kind,
                             .epoch = part->epoch,
                             .declares_kind = part->declares_kind,
                             .first = part->first,
                             .last = part->last,
                             .chunks = part->chunks.items,
                             .chunk_count = part->chunks.count};
}

budget *source_budget(const source *file) {
    return file->memory;
}

void batch_free(batch *points) {
    list_free(&points->drafts);
    buffer_free(&points->scratch);
    arena_free(&points->memory);
}
