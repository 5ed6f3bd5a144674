#include "store/batch.h"

#include "base/memory.h"
#include "store/model.h"

enum { MIN_LOOSE_POINTS = 8, GROWTH = 4 };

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

/* The segment's last chunk, if that is not full. */
static chunk *open_chunk(const segment *part) {
    chunk *last = part->chunks.count ? part->chunks.items[part->chunks.count - 1] : NULL;
    return chunk_count(last) < CHUNK_POINTS ? last : NULL;
}

/* Memory that lasts until the commit. */
static void *hold(batch *points, size_t size) {
    points->held_bytes += size;
    return must_succeed(arena_alloc(&points->memory, size));
}

/* The chunk that a draft with no builder continues. */
static chunk *base_of(const draft *pending) {
    return pending->chunks.count ? NULL : open_chunk(pending->part);
}

/* How many loose points it takes before they are compressed. A builder is large, so a draft gets
 * none for the few points that happen to fill a group.
 */
static size_t loose_room(const draft *pending) {
    if (pending->builder)
        return GROUP_POINTS - (size_t)(pending->builder->figures.count % GROUP_POINTS);

    size_t room = CHUNK_POINTS - chunk_count(base_of(pending));
    return room < GROUP_POINTS ? room : GROUP_POINTS;
}

static void set_limit(draft *pending) {
    size_t room = loose_room(pending);
    pending->limit = pending->points + (room < pending->capacity ? room : pending->capacity);
}

static void grow(batch *points, draft *pending) {
    const draft old = *pending;
    size_t count = old.capacity;

    pending->capacity = count ? count * GROWTH : MIN_LOOSE_POINTS;
    pending->points = hold(points, pending->capacity * sizeof(point));
    pending->next = pending->points + count;
    if (kind_has_payload(pending->part->kind))
        pending->payloads = hold(points, pending->capacity * sizeof(payload));

    if (old.points)
        memcpy(pending->points, old.points, count * sizeof(point));
    if (old.payloads)
        memcpy(pending->payloads, old.payloads, count * sizeof(payload));
}

draft *batch_draft(batch *points, segment *part) {
    if (part->pending)
        return part->pending;

    if (!points->drafts.count)
        points->memory.budget = SIZE_MAX;
    part->pending = hold(points, sizeof *part->pending);
    *part->pending = (draft){.part = part};
    *list_add(&points->drafts) = part->pending;
    grow(points, part->pending);
    set_limit(part->pending);
    return part->pending;
}

static size_t loose_count(const draft *pending) {
    return (size_t)(pending->next - pending->points);
}

/* Moves the loose points into the builder, and that into a chunk if it is full or `is_last`. */
static void compress(batch *points, draft *pending, chunk_builder *builder, bool is_last) {
    const point *last = pending->next - 1;
    size_t capacity = builder->bytes.capacity;

    if (!pending->builder)
        chunk_begin(builder, base_of(pending));
    if (!pending->builder && !pending->chunks.count)
        pending->first = (moment){pending->points->step, pending->points->time};
    pending->last = (moment){last->step, last->time};
    chunk_add(builder, pending->points, pending->payloads, loose_count(pending));
    pending->next = pending->points;

    points->held_bytes += builder->bytes.capacity - capacity;
    if (is_last || builder->figures.count == CHUNK_POINTS)
        *list_add(&pending->chunks) = chunk_finish(builder, pending->part->source->memory);
}

void draft_make_room(batch *points, draft *pending) {
    size_t count = loose_count(pending);

    if (count < loose_room(pending)) {
        grow(points, pending);
    } else if (pending->builder || count < GROUP_POINTS) {
        compress(points, pending, pending->builder ? pending->builder : &points->scratch, false);
    } else {
        chunk_builder *builder = hold(points, sizeof *builder);
        *builder = (chunk_builder){0};
        compress(points, pending, builder, false);
        pending->builder = builder;
    }
    set_limit(pending);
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
        compress(points, pending, pending->builder ? pending->builder : &points->scratch, true);
        if (pending->builder)
            buffer_free(&pending->builder->bytes);
    }
}

static void publish(draft *pending, source *file) {
    segment *part = pending->part;
    chunk *continued = open_chunk(part);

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

void batch_free(batch *points) {
    list_free(&points->drafts);
    buffer_free(&points->scratch.bytes);
    arena_free(&points->memory);
}
