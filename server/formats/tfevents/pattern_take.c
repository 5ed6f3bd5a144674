#include "formats/tfevents/pattern.h"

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

/* Takes the value in that place, and in the same place of the next `count - 1` rounds. Inlined,
 * its loop would be short of registers.
 */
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

void pattern_take(const matched *found, const uint8_t *framed, uint64_t offset, sink *into,
                  batch *points) {
    value_place first = {framed, offset, into->value_count};

    if (found->all.count > found->cycle.count)
        take_tag_by_tag(found, first, into, points);
    else
        take_one_by_one(found, first, into, points);
}
