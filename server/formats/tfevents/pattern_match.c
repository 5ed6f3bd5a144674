#include "formats/tfevents/pattern.h"
#include "os/processor.h"

/* Records are taken tag by tag if their patterns come round within so many, and so many times. */
enum { MAX_CYCLE_RECORDS = 256, MAX_CYCLE_BYTES = 16 << 10, MIN_ROUNDS = 3 };

/* From so many rounds on, it pays to compare a round as one. */
enum { MIN_WHOLE_ROUNDS = 12 };

/* Whether no two of the cycle's values go to the same segment. */
static bool has_distinct_tracks(repeats *known, const pattern *first) {
    uint64_t visit = ++known->visit_count;
    const pattern *each = first;

    do {
        for (const hole *value = each->holes; value < each->holes + each->hole_count; value++) {
            if (value->pending->visit == visit)
                return false;
            value->pending->visit = visit;
        }
    } while ((each = each->next) != first);
    return true;
}

/* Adds records to `done` while they fit, and notes their times. It ends before the pattern `stop`,
 * unless that is the first, and after `most` in all.
 */
static INLINED void advance(repeats *known, sink *into, span records, uint64_t offset,
                            passage *done, const pattern *stop, size_t most) {
    const uint8_t *framed = records.data + done->size, *end = records.data + records.size;
    uint64_t time_bits = 0; /* a time of 0 is none */
    pattern *last = known->last;
    size_t count = done->count;

    for (pattern *next = last->next; next; next = next->next) {
        size_t size = next->shape.size;
        if (size > (size_t)(end - framed) || !stencil_fits(&next->shape, framed))
            break;

        if (load_u64(framed + STENCIL_TIME_AT) != time_bits) {
            time_bits = load_u64(framed + STENCIL_TIME_AT);
            sink_note_time(into, stencil_time(framed), offset + (uint64_t)(framed - records.data));
        }
        __builtin_prefetch(next->holes->pending); /* with thousands of tags, they are far away */
        __builtin_prefetch(next->holes->open);
        framed += size;
        last = next;
        if (++count == most || next->next == stop)
            break;
    }
    known->last = last;
    *done = (passage){count, (size_t)(framed - records.data)};
}

/* sink_note_time for records that start so far into `framed`. Nearly every time is that of the
 * record before, or later by no more than the longest pause so far, and changes little.
 */
static INLINED void note_times(sink *into, const uint8_t *framed, uint64_t offset,
                               const uint16_t *starts, size_t count) {
    timeline *times = &into->facts.times;

    for (size_t i = 0; i < count; i++) {
        double last = times->last, longest_s = times->longest_pause_s;
        size_t first = i, newest = SIZE_MAX;

        for (; i < count; i++) {
            double time = stencil_time(framed + starts[i]), pause_s = time - last;
            if (!(pause_s >= 0 && pause_s <= longest_s))
                break;
            newest = pause_s > 0 ? i : newest;
            last = time;
        }
        if (newest != SIZE_MAX) {
            times->last = stencil_time(framed + starts[newest]);
            into->facts.last_time_offset = offset + starts[newest];
        }
        if (i > first)
            times->latest = times->last;
        if (i < count)
            sink_note_time(into, stencil_time(framed + starts[i]), offset + starts[i]);
    }
}

/* `advance` for whole rounds of a cycle that has just been gone through. */
static INLINED void advance_by_rounds(const pattern *first, passage cycle, sink *into, span records,
                                      uint64_t offset, passage *done) {
    stencil_piece pieces[MAX_CYCLE_BYTES / sizeof(stencil_block) + 2];
    uint16_t starts[MAX_CYCLE_RECORDS];
    stencil round = {.pieces = pieces};
    passage reached = *done;

    memset(pieces, 0, (cycle.size / sizeof(stencil_block) + 2) * sizeof *pieces);
    for (size_t i = 0; i < cycle.count; i++, first = first->next) {
        starts[i] = (uint16_t)round.size;
        stencil_append(&round, &first->shape);
    }

    while (cycle.size <= records.size - reached.size &&
           stencil_fits(&round, records.data + reached.size)) {
        note_times(into, records.data + reached.size, offset + reached.size, starts, cycle.count);
        reached = (passage){reached.count + cycle.count, reached.size + cycle.size};
    }
    *done = reached;
}

static INLINED matched match(repeats *known, sink *into, span records, uint64_t offset) {
    matched found = {.first = known->last->next};

    advance(known, into, records, offset, &found.all, found.first, MAX_CYCLE_RECORDS);
    found.cycle = found.all;
    if (!found.all.count || known->last->next != found.first ||
        found.all.size > records.size / MIN_ROUNDS || !has_distinct_tracks(known, found.first))
        return found;

    /* Some logs do something else every few steps. */
    size_t tried = MIN_ROUNDS * found.cycle.count;
    advance(known, into, records, offset, &found.all, NULL, tried);
    if (found.all.count < tried)
        return found;

    if (found.cycle.size <= MAX_CYCLE_BYTES && found.cycle.size <= records.size / MIN_WHOLE_ROUNDS)
        advance_by_rounds(found.first, found.cycle, into, records, offset, &found.all);
    advance(known, into, records, offset, &found.all, NULL, SIZE_MAX);
    return found;
}

ON_WIDE_VECTORS static matched match_on_wide_vectors(repeats *known, sink *into, span records,
                                                     uint64_t offset) {
    return match(known, into, records, offset);
}

matched pattern_match(repeats *known, sink *into, span records, uint64_t offset) {
    return processor_has_wide_vectors() ? match_on_wide_vectors(known, into, records, offset)
                                        : match(known, into, records, offset);
}
