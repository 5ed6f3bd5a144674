#include "formats/tfevents/repeats.h"

#include "base/hash.h"
#include "formats/tfevents/ingest.h"
#include "formats/tfevents/pattern.h"

/* Each series may add room for one pattern. */
enum { BASE_MEMORY_BYTES = 4 << 20, MEMORY_BYTES_PER_SERIES = 512 };

void repeats_forget(repeats *known, const sink *into) {
    arena_reset(&known->memory, BASE_MEMORY_BYTES + into->series_count * MEMORY_BYTES_PER_SERIES);
    known->series_count = into->series_count;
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
                   .type = value->scalar.type,
                   .open = ingest_destination(into, value)};
    if (!made->open)
        return false;

    made->pending = batch_draft(points, made->open->part);
    return true;
}

static pattern *make_pattern(repeats *known, sink *into, span framed, const event *decoded,
                             batch *points) {
    stencil shape;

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

    /* A tag's first record is seldom like its next: it may name a plugin, and step 0 is left out.
     */
    if (known->series_count != into->series_count) {
        known->memory.budget +=
            (into->series_count - known->series_count) * MEMORY_BYTES_PER_SERIES;
        known->series_count = into->series_count;
        return;
    }

    uint64_t key = hash_bytes(framed.size, decoded->values[0].tag);
    pattern *found = map_get(&known->patterns, key_bytes(&key));
    if (!found || found->shape.size != framed.size || !stencil_fits(&found->shape, framed.data)) {
        found = make_pattern(known, into, framed, decoded, points);

        /* Each time that steps take another byte, all the patterns go out of use. */
        if (!found && known->memory.is_spent)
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

size_t repeats_follow(repeats *known, sink *into, span records, uint64_t offset, batch *points) {
    size_t done = 0;

    while (known->last) {
        matched found = pattern_match(known, into, span_after(records, done), offset + done);
        if (!found.all.count)
            break;

        pattern_take(&found, records.data + done, offset + done, into, points);
        known->record_count += found.all.count;
        done += found.all.size;
    }
    return done;
}
