#include "tail/routine.h"

#include "base/hash.h"
#include "tfevents/stencil.h"

/* Enough for about 15,000 tags. Any others are decoded every time. */
enum { MAX_MEMORY_BYTES = 4 << 20 };

/* One value of a stencil. */
typedef struct {
    size_t at;         /* in the record */
    uint64_t bits;     /* which bits of the word there are the value's */
    uint64_t exponent; /* those that are all set in a non-finite value */
    number_type type;
    track *open; /* NULL if the tag is not wanted */
    draft *pending;
} hole;

typedef struct habit {
    stencil shape;
    struct habit *next; /* what followed it last time */
    uint64_t key;
    size_t hole_count;
    hole holes[];
} habit;

void routine_forget(routine *known, const ingest *state) {
    arena_reset(&known->memory, MAX_MEMORY_BYTES);
    map_free(&known->habits);
    known->last = NULL;
    known->generation = state->generation;
}

void routine_free(routine *known) {
    arena_free(&known->memory);
    map_free(&known->habits);
    known->last = NULL;
}

static span key_bytes(const uint64_t *key) {
    return (span){(const uint8_t *)key, sizeof *key};
}

static bool describe_hole(hole *made, ingest *state, span framed, const event_value *value,
                          batch *points) {
    bool is_single = value->scalar.type == NUMBER_FLOAT32;
    number infinite = is_single ? number_from_float(INFINITY) : number_from_double(INFINITY);

    *made = (hole){.at = (size_t)(value->scalar_bytes - framed.data),
                   .bits = is_single ? UINT32_MAX : UINT64_MAX,
                   .exponent = infinite.bits,
                   .type = value->scalar.type};
    if (!ingest_destination(state, value, &made->open))
        return false;

    made->pending = made->open ? batch_draft(points, made->open->part) : NULL;
    return true;
}

static habit *form_habit(routine *known, ingest *state, span framed, const event *decoded,
                         batch *points) {
    stencil shape;
    if (!stencil_cut(&shape, framed, decoded, &known->memory))
        return NULL;

    habit *made = arena_alloc(&known->memory, sizeof *made + decoded->value_count * sizeof(hole));
    if (!made)
        return NULL;

    *made = (habit){.shape = shape, .hole_count = decoded->value_count};
    for (size_t i = 0; i < made->hole_count; i++) {
        if (!describe_hole(&made->holes[i], state, framed, &decoded->values[i], points))
            return NULL;
    }
    return made;
}

void routine_learn(routine *known, ingest *state, span framed, const event *decoded,
                   batch *points) {
    if (known->generation != state->generation) {
        routine_forget(known, state);
        return;
    }
    if (!decoded->value_count || !decoded->values[0].scalar_bytes)
        return;

    uint64_t key = hash_bytes(framed.size, decoded->values[0].tag);
    habit *found = map_get(&known->habits, key_bytes(&key));
    if (!found || found->shape.size != framed.size || !stencil_fits(&found->shape, framed.data)) {
        found = form_habit(known, state, framed, decoded, points);
        if (!found)
            return;
        found->key = key;
        map_put(&known->habits, key_bytes(&found->key), found);
    }

    if (known->last)
        known->last->next = found;
    known->last = found;
}

static inline bool is_intact(const uint8_t *framed, size_t size, crc32c_function *crc) {
    size_t payload_size = size - RECORD_HEADER_BYTES - RECORD_FOOTER_BYTES;

    return crc32c_mask(crc(framed + RECORD_HEADER_BYTES, payload_size)) ==
           load_u32(framed + size - RECORD_FOOTER_BYTES);
}

static inline void take_values(const habit *usual, ingest *state, const uint8_t *framed,
                               uint64_t offset, batch *points) {
    int64_t step = stencil_step(&usual->shape, framed);
    double time = stencil_time(framed);

    ingest_note_time(&state->facts, time, offset);
    for (const hole *each = usual->holes; each < usual->holes + usual->hole_count; each++) {
        uint64_t order = state->value_count++, bits = load_u64(framed + each->at) & each->bits;
        if (!each->open)
            continue;

        bool nonfinite = (bits & each->exponent) == each->exponent;
        ingest_note_step(state, each->open, step, offset);
        *draft_add(points, each->pending) =
            (point){step, time, bits, point_flags(each->type, nonfinite, order)};
    }
}

/* Inlined in its caller, the loop would run out of registers. */
__attribute__((noinline)) size_t routine_follow(routine *known, ingest *state, span bytes,
                                                uint64_t offset, crc32c_function *crc,
                                                batch *points) {
    habit *last = known->last;
    size_t done = 0, count = 0;

    for (habit *next = last ? last->next : NULL; next; last = next, next = next->next) {
        const uint8_t *framed = bytes.data + done;
        size_t size = next->shape.size;
        if (size > bytes.size - done || !stencil_fits(&next->shape, framed) ||
            !is_intact(framed, size, crc))
            break;

        take_values(next, state, framed, offset + done, points);
        done += size;
        count++;
    }
    known->last = last;
    known->record_count += count;
    return done;
}
