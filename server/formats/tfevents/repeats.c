#include "formats/tfevents/repeats.h"

#include "base/hash.h"
#include "formats/tfevents/ingest.h"
#include "formats/tfevents/stencil.h"
#include "os/processor.h"

/* Each series may add room for one pattern. */
enum { BASE_MEMORY_BYTES = 4 << 20, MEMORY_BYTES_PER_SERIES = 512 };

/* Records are taken tag by tag if their patterns come round within so many, and so many times. */
enum { MAX_CYCLE_RECORDS = 256, MAX_CYCLE_BYTES = 16 << 10, MIN_ROUNDS = 3 };

/* From so many rounds on, it pays to compare a round as one. */
enum { MIN_WHOLE_ROUNDS = 12 };

/* One value of a stencil. */
typedef struct {
    size_t at;         /* in the record */
    uint64_t bits;     /* which bits of the word there are the value's */
    uint64_t exponent; /* those that are all set in a non-finite value */
    number_type type;
    track *open;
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

/* Some records, one after another. */
typedef struct {
    size_t count, size;
} stretch;

/* Records that fit their patterns, and a first part of them that the rest repeats. */
typedef struct {
    const pattern *first;
    stretch all, cycle; /* the same if nothing is repeated */
} matched;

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
                            stretch *done, const pattern *stop, size_t most) {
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
    *done = (stretch){count, (size_t)(framed - records.data)};
}

/* The same for whole rounds of a cycle that has just been gone through. */
static INLINED void advance_by_rounds(const pattern *first, stretch cycle, sink *into, span records,
                                      uint64_t offset, stretch *done) {
    stencil_piece pieces[MAX_CYCLE_BYTES / sizeof(stencil_block) + 2];
    uint16_t starts[MAX_CYCLE_RECORDS];
    stencil round = {.pieces = pieces};
    uint64_t time_bits = 0;
    stretch reached = *done;

    memset(pieces, 0, (cycle.size / sizeof(stencil_block) + 2) * sizeof *pieces);
    for (size_t i = 0; i < cycle.count; i++, first = first->next) {
        starts[i] = (uint16_t)round.size;
        stencil_append(&round, &first->shape);
    }

    while (cycle.size <= records.size - reached.size &&
           stencil_fits(&round, records.data + reached.size)) {
        const uint8_t *framed = records.data + reached.size;
        for (size_t i = 0; i < cycle.count; i++) {
            if (load_u64(framed + starts[i] + STENCIL_TIME_AT) != time_bits) {
                time_bits = load_u64(framed + starts[i] + STENCIL_TIME_AT);
                sink_note_time(into, load_double(&time_bits), offset + reached.size + starts[i]);
            }
        }
        reached = (stretch){reached.count + cycle.count, reached.size + cycle.size};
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

/* A value of a record. */
typedef struct {
    const uint8_t *framed;
    uint64_t offset; /* of the record, in the file */
    uint64_t order;  /* among the file's values */
} value_place;

/* Writes the points of one value in up to `count` rounds, and returns how many. It stops before
 * one that is not finite, or whose step does not rise.
 */
static INLINED size_t take_usual(point *points, size_t count, const uint8_t *framed,
                                 size_t round_size, uint64_t step_bits, hole value,
                                 int64_t last_step) {
    const stencil shape = {.step_bits = step_bits};
    point *next = points;

    for (; next < points + count; next++, framed += round_size) {
        uint64_t bits = load_u64(framed + value.at) & value.bits;
        int64_t step = stencil_step(&shape, framed);
        if (step <= last_step || !(~bits & value.exponent))
            break;
        *next = (point){step, stencil_time(framed), bits, value.type};
        last_step = step;
    }
    return (size_t)(next - points);
}

static inline void take_value(const pattern *usual, const hole *value, value_place at, sink *into,
                              batch *points) {
    uint64_t bits = load_u64(at.framed + value->at) & value->bits;
    int64_t step = stencil_step(&usual->shape, at.framed);

    sink_note_step(into, value->open, step, at.offset);
    *draft_add(points, value->pending) =
        (point){step, stencil_time(at.framed), bits,
                point_flags(value->type, !(~bits & value->exponent), at.order)};
}

/* Takes the value in that place, and in the same place of the next `count - 1` rounds. */
__attribute__((noinline)) static void take_column(const pattern *usual, const hole *value,
                                                  value_place at, size_t count, size_t round_size,
                                                  size_t round_values, sink *into, batch *points) {
    uint64_t step_bits = usual->shape.step_bits;

    for (size_t taken; count; count -= taken) {
        size_t room = draft_room(points, value->pending), most = room < count ? room : count;
        point *next = value->pending->next;
        int64_t last_step = value->open->last_step;

        /* The compiler makes shorter work of a step that it knows to be short. */
        taken = step_bits <= UINT32_MAX
                    ? take_usual(next, most, at.framed, round_size, (uint32_t)step_bits, *value,
                                 last_step)
                    : take_usual(next, most, at.framed, round_size, step_bits, *value, last_step);
        if (taken) {
            value->open->last_step = next[taken - 1].step;
            value->pending->next += taken;
        } else {
            take_value(usual, value, at, into, points);
            taken = 1;
        }
        at = (value_place){at.framed + taken * round_size, at.offset + taken * round_size,
                           at.order + taken * round_values};
    }
}

static size_t count_values(const pattern *usual, size_t record_count) {
    size_t count = 0;

    for (; record_count; record_count--, usual = usual->next)
        count += usual->hole_count;
    return count;
}

static void take_tag_by_tag(const matched *found, value_place at, sink *into, batch *points) {
    size_t rounds = found->all.count / found->cycle.count;
    size_t with_one_more = found->all.count % found->cycle.count;
    size_t round_values = count_values(found->first, found->cycle.count);
    const pattern *usual = found->first;

    for (size_t i = 0; i < found->cycle.count; i++, usual = usual->next) {
        for (size_t h = 0; h < usual->hole_count; h++, at.order++) {
            take_column(usual, &usual->holes[h], at, rounds + (i < with_one_more),
                        found->cycle.size, round_values, into, points);
        }
        at.framed += usual->shape.size;
        at.offset += usual->shape.size;
    }
    into->value_count += rounds * round_values + count_values(found->first, with_one_more);
}

static void take_one_by_one(const matched *found, value_place at, sink *into, batch *points) {
    const pattern *usual = found->first;

    for (size_t left = found->all.count; left; left--, usual = usual->next) {
        for (size_t h = 0; h < usual->hole_count; h++, at.order++)
            take_value(usual, &usual->holes[h], at, into, points);
        at.framed += usual->shape.size;
        at.offset += usual->shape.size;
    }
    into->value_count = at.order;
}

size_t repeats_follow(repeats *known, sink *into, span records, uint64_t offset, batch *points) {
    size_t done = 0;

    while (known->last) {
        span rest = span_after(records, done);
        matched found = processor_has_wide_vectors()
                            ? match_on_wide_vectors(known, into, rest, offset + done)
                            : match(known, into, rest, offset + done);
        if (!found.all.count)
            break;

        value_place first = {rest.data, offset + done, into->value_count};
        if (found.all.count > found.cycle.count)
            take_tag_by_tag(&found, first, into, points);
        else
            take_one_by_one(&found, first, into, points);
        known->record_count += found.all.count;
        done += found.all.size;
    }
    return done;
}
