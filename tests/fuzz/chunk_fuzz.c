/* The input describes rows of points, and the pieces in which they arrive. A chunk must give them
 * back bit for bit, with the summary that adding them one by one gives.
 *
 * After a first byte that says whether there are payloads, each piece is: a count (2 bytes), and
 * for each column a step (8 bytes) and how many bits of noise go on top of it (1 byte).
 */
#include "base/hash.h"
#include "store/chunk.h"
#include "support.h"

enum {
    POINT_WORDS = sizeof(point) / sizeof(uint64_t),
    ROW_WORDS = POINT_WORDS + sizeof(payload) / sizeof(uint64_t),
};

typedef struct {
    point points[CHUNK_POINTS];
    payload payloads[CHUNK_POINTS];
} table;

/* The store may rely on the flags, so they must say what a scalar is. */
static void mend_scalar(point *at) {
    if (point_value(at).type == NUMBER_FLOAT32)
        at->bits &= UINT32_MAX;

    number value = point_value(at);
    at->flags = point_flags(value.type, !isfinite(number_to_double(value)), point_order(at));
}

/* Returns how many rows it added. `row` has the words of the last one. */
static size_t add_piece(table *plain, size_t start, size_t words, uint64_t *row, span *rest) {
    size_t count = 1 + take_word(rest, 2) % (CHUNK_POINTS - start);
    uint64_t steps[ROW_WORDS], noise_bits[ROW_WORDS];

    for (size_t column = 0; column < words; column++) {
        steps[column] = take_word(rest, sizeof(uint64_t));
        noise_bits[column] = take_word(rest, 1) % 65;
    }
    for (size_t i = start; i < start + count; i++) {
        for (size_t column = 0; column < words; column++) {
            uint64_t bits = noise_bits[column];
            row[column] += steps[column] + (bits ? hash_mix(row[column], i) >> (64 - bits) : 0);
        }
        memcpy(&plain->points[i], row, sizeof(point));
        memcpy(&plain->payloads[i], row + POINT_WORDS, sizeof(payload));
        if (words == POINT_WORDS)
            mend_scalar(&plain->points[i]);
    }
    return count;
}

static bool is_same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static void compare_summaries(const summary *a, const summary *b) {
    require(a->count == b->count && a->nonfinite == b->nonfinite);
    require(is_same(a->nan, b->nan) && is_same(a->pos_inf, b->pos_inf));
    require(is_same(number_to_double(summary_mean(a)), number_to_double(summary_mean(b))));
    require(a->min.value.bits == b->min.value.bits && a->min.step == b->min.step);
    require(a->max.value.bits == b->max.value.bits && a->max.step == b->max.step);
    require(a->low_step == b->low_step && a->high_step == b->high_step);
    require(a->low_time == b->low_time && a->high_time == b->high_time);
}

/* Queries pass over a chunk by these. */
static void check_bounds(const summary *sum, const point *points, size_t count, bool has_payloads) {
    double min = number_to_double(sum->min.value), max = number_to_double(sum->max.value);
    uint64_t nonfinite = 0;

    for (const point *at = points; at < points + count; at++) {
        double value = number_to_double(point_value(at));
        require(sum->low_step <= at->step && at->step <= sum->high_step);
        require(sum->low_time <= time_key(at->time) && time_key(at->time) <= sum->high_time);
        require(has_payloads || !isfinite(value) || (min <= value && value <= max));
        nonfinite += point_is_nonfinite(at);
    }
    require(sum->nonfinite == nonfinite);
}

static void check_chunk(const chunk *made, const table *plain, size_t count, bool has_payloads) {
    static table decoded;
    summary expected = summary_empty();

    require(chunk_count(made) == count);
    chunk_decode(made, decoded.points, has_payloads ? decoded.payloads : NULL);
    require(memcmp((void *)decoded.points, (void *)plain->points, count * sizeof(point)) == 0);
    require(!has_payloads || memcmp((void *)decoded.payloads, (void *)plain->payloads,
                                    count * sizeof(payload)) == 0);

    for (size_t i = 0; i < count; i++)
        summary_add(&expected, plain->points + i, has_payloads ? plain->payloads + i : NULL, 1);
    compare_summaries(&made->figures, &expected);
    check_bounds(&made->figures, plain->points, count, has_payloads);
}

/* The cache hands in bytes from a file. Whatever they are, decoding must stay within them. */
static void decode_any_bytes(span bytes, bool has_payloads, budget *memory) {
    static table decoded;
    summary figures = {.count = 1 + take_word(&bytes, 2) % CHUNK_POINTS};
    chunk *made = chunk_from_bytes(&figures, (chunk_coding){.size = (uint32_t)bytes.size},
                                   bytes.data, memory);

    chunk_decode(made, decoded.points, has_payloads ? decoded.payloads : NULL);
    chunk_release(made);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static table plain;
    static budget *memory;
    span rest = {data, size};
    bool has_payloads = take_word(&rest, 1) & 1;
    uint64_t row[ROW_WORDS] = {0};
    buffer scratch = {0};
    chunk *made = NULL;
    size_t count = 0;

    if (!memory)
        memory = budget_new(UINT64_MAX, (spill_options){0});
    decode_any_bytes(rest, has_payloads, memory);
    while (rest.size && count < CHUNK_POINTS) {
        size_t added = add_piece(&plain, count, has_payloads ? ROW_WORDS : POINT_WORDS, row, &rest);
        chunk *longer =
            chunk_extend(made, plain.points + count, has_payloads ? plain.payloads + count : NULL,
                         added, memory, &scratch);
        chunk_release(made);
        made = longer;
        count += added;
    }

    if (made)
        check_chunk(made, &plain, count, has_payloads);
    chunk_release(made);
    buffer_free(&scratch);
    return 0;
}
