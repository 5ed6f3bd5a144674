#include "store/batch.h"

#include "base/memory.h"
#include "store/model.h"

enum { MIN_LOOSE_POINTS = 16 };

segment *segment_new(source *file, label *tag, sample_kind kind, const char *detail,
                     uint32_t epoch) {
    segment *part = must_alloc(sizeof *part);

    *part = (segment){.source = file,
                      .tag = label_retain(tag),
                      .detail = detail ? label_new(detail) : NULL,
                      .kind = kind,
                      .epoch = epoch,
                      .high_step = INT64_MIN};
    return part;
}

/* The segment's last chunk, if that is not full. */
static chunk *open_chunk(const segment *part) {
    chunk *last = part->chunks.count ? part->chunks.items[part->chunks.count - 1] : NULL;
    return chunk_count(last) < CHUNK_POINTS ? last : NULL;
}

draft *batch_draft(batch *points, segment *part) {
    if (!part->pending) {
        part->pending = must_alloc(sizeof *part->pending);
        *part->pending = (draft){.part = part, .open = open_chunk(part)};
        *list_add(&points->drafts) = part->pending;
        points->held_bytes += sizeof *part->pending;
    }
    return part->pending;
}

static size_t loose_count(const draft *pending) {
    return (size_t)(pending->next - pending->points);
}

static void compress(batch *points, draft *pending) {
    const point *first = pending->points, *last = pending->next - 1;

    if (!pending->chunks.count)
        pending->first = (moment){first->step, first->time};
    pending->last = (moment){last->step, last->time};

    chunk *made = chunk_extend(pending->part->source->memory, pending->open, pending->points,
                               pending->payloads, loose_count(pending), &points->scratch);
    *list_add(&pending->chunks) = made;
    points->held_bytes += made->coded.size;
    pending->open = NULL;
    pending->next = pending->points;
}

static void grow(batch *points, draft *pending) {
    size_t count = pending->capacity, added = count ? count : MIN_LOOSE_POINTS;

    pending->capacity += added;
    pending->points = must_realloc(pending->points, pending->capacity * sizeof *pending->points);
    pending->next = pending->points + count;
    points->held_bytes += added * sizeof *pending->points;
    if (pending->part->kind != KIND_SCALAR) {
        pending->payloads =
            must_realloc(pending->payloads, pending->capacity * sizeof *pending->payloads);
        points->held_bytes += added * sizeof *pending->payloads;
    }
}

void draft_make_room(batch *points, draft *pending) {
    if (chunk_count(pending->open) + loose_count(pending) == CHUNK_POINTS)
        compress(points, pending);
    else
        grow(points, pending);

    size_t room = CHUNK_POINTS - chunk_count(pending->open);
    pending->limit = pending->points + (room < pending->capacity ? room : pending->capacity);
}

point *batch_add(batch *points, segment *part, const payload *contents) {
    draft *pending = batch_draft(points, part);
    point *added = draft_add(points, pending);

    if (contents)
        pending->payloads[added - pending->points] = *contents;
    return added;
}

void batch_seal(batch *points) {
    for (size_t i = 0; i < points->drafts.count; i++) {
        draft *pending = points->drafts.items[i];
        compress(points, pending);
        free(pending->points);
        free(pending->payloads);
    }
    points->held_bytes = 0;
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
        part->has_nonfinite |= added->figures.nonfinite > 0;
        if (added->figures.high_step > part->high_step)
            part->high_step = added->figures.high_step;
    }
    part->last = pending->last;
    part->pending = NULL;
}

void batch_publish(batch *points, source *file) {
    for (size_t i = 0; i < points->drafts.count; i++) {
        draft *pending = points->drafts.items[i];
        publish(pending, file);
        list_free(&pending->chunks);
        free(pending);
    }
    points->drafts.count = 0;
}

void batch_free(batch *points) {
    list_free(&points->drafts);
    buffer_free(&points->scratch);
}
