#include "formats/tfevents/repeats.h"

#include "base/hash.h"
#include "formats/tfevents/ingest.h"
#include "formats/tfevents/stencil.h"

/* Each series may add room for one pattern. Records that find none are decoded every time. */
enum { BASE_MEMORY_BYTES = 4 << 20, MEMORY_BYTES_PER_SERIES = 400 };

/* One value of a stencil. */
typedef struct {
    size_t at;         /* in the record */
    uint64_t bits;     /* which bits of the word there are the value's */
    uint64_t exponent; /* those that are all set in a non-finite value */
    number_type type;
    track *open; /* NULL if the tag is not wanted */
    draft *pending;
} hole;

typedef struct pattern {
    stencil shape;
    struct pattern *next; /* what followed it last time */
    uint64_t key;
    size_t hole_count;
    hole holes[];
} pattern;

void repeats_forget(repeats *known, const sink *into) {
    arena_reset(&known->memory, BASE_MEMORY_BYTES);
    known->series_count = 0;
    map_free(&known->patterns);
    known->last = NULL;
    known->generation = into->generation;
}

void repeats_free(repeats *known) {
    arena_free(&known->memory);
    map_free(&known->patterns);
    known->last = NULL;
}

static span key_bytes(const uint64_t *key) {
    return (span){(const uint8_t *)key, sizeof *key};
}

static bool describe_hole(hole *made, sink *into, span framed, const event_value *value,
                          batch *points) {
    bool is_single = value->scalar.type == NUMBER_FLOAT32;
    number infinite = is_single ? number_from_float(INFINITY) : number_from_double(INFINITY);

    *made = (hole){.at = (size_t)(value->scalar_bytes - framed.data),
                   .bits = is_single ? UINT32_MAX : UINT64_MAX,
                   .exponent = infinite.bits,
                   .type = value->scalar.type};
    if (!ingest_destination(into, value, &made->open))
        return false;

    made->pending = made->open ? batch_draft(points, made->open->part) : NULL;
    return true;
}

static pattern *make_pattern(repeats *known, sink *into, span framed, const event *decoded,
                             batch *points) {
    stencil shape;

    known->memory.budget += (into->series_count - known->series_count) * MEMORY_BYTES_PER_SERIES;
    known->series_count = into->series_count;
    if (!stencil_cut(&shape, framed, decoded, &known->memory))
        return NULL;

    pattern *made = arena_alloc(&known->memory, sizeof *made + decoded->value_count * sizeof(hole));
    if (!made)
        return NULL;

    *made = (pattern){.shape = shape, .hole_count = decoded->value_count};
    for (size_t i = 0; i < made->hole_count; i++) {
        if (!describe_hole(&made->holes[i], into, framed, &decoded->values[i], points))
            return NULL;
    }
    return made;
}

void repeats_learn(repeats *known, sink *into, span framed, const event *decoded, batch *points) {
    if (known->generation != into->generation) {
        repeats_forget(known, into);
        return;
    }
    if (!decoded->value_count || !decoded->values[0].scalar_bytes)
        return;

    uint64_t key = hash_bytes(framed.size, decoded->values[0].tag);
    pattern *found = map_get(&known->patterns, key_bytes(&key));
    if (!found || found->shape.size != framed.size || !stencil_fits(&found->shape, framed.data)) {
        bool is_outdated = found != NULL;
        found = make_pattern(known, into, framed, decoded, points);

        /* Each time that steps take another byte, all patterns are made anew. */
        if (!found && is_outdated && known->memory.is_spent)
            repeats_forget(known, into);
        if (!found)
            return;
        found->key = key;
        map_put(&known->patterns, key_bytes(&found->key), found);
    }

    if (known->last)
        known->last->next = found;
    known->last = found;
}

/* Inlined in its caller, the loop would run out of registers. */
__attribute__((noinline)) size_t repeats_follow(repeats *known, sink *into, span records,
                                                uint64_t offset, batch *points) {
    const uint8_t *framed = records.data, *end = records.data + records.size;
    pattern *last = known->last;
    uint64_t order = into->value_count, count = 0;

    for (pattern *next = last ? last->next : NULL; next; last = next, next = next->next) {
        size_t size = next->shape.size;
        if (size > (size_t)(end - framed) || !stencil_fits(&next->shape, framed))
            break;

        int64_t step = stencil_step(&next->shape, framed);
        double time = stencil_time(framed);
        uint64_t place = offset + (uint64_t)(framed - records.data);
        const hole *each = next->holes, *holes_end = each + next->hole_count;

        sink_note_time(into, time, place);
        do {
            uint64_t bits = load_u64(framed + each->at) & each->bits;
            if (each->open) {
                bool nonfinite = (bits & each->exponent) == each->exponent;
                sink_note_step(into, each->open, step, place);
                *draft_add(points, each->pending) =
                    (point){step, time, bits, point_flags(each->type, nonfinite, order)};
            }
            order++;
        } while (++each < holes_end);
        framed += size;
        count++;
    }
    into->value_count = order;
    known->last = last;
    known->record_count += count;
    return (size_t)(framed - records.data);
}
