#include "wire.h"

#include "base/hash.h"

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };
enum { MAX_DEPTH = 8, STOP_ONE_IN = 5, GROWTH_BYTES = 64 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static bool take_varint(span *rest, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 64 && rest->size; shift += 7) {
        uint64_t byte = take_word(rest, 1);
        *value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static void put_varint(buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_putc(out, (char)(value | 0x80));
    buffer_putc(out, (char)value);
}

bool wire_take_field(span *rest, wire_field *field) {
    span after = *rest;
    uint64_t key;
    if (!take_varint(&after, &key))
        return false;

    uint64_t type = key & 7;
    size_t fixed_size = type == WIRE_FIXED64 ? 8 : 4;
    *field = (wire_field){.number = key >> 3, .has_length = type == WIRE_BYTES};
    if ((type == WIRE_FIXED64 || type == WIRE_FIXED32) && after.size >= fixed_size)
        field->value = take_word(&after, fixed_size);
    else if ((type != WIRE_VARINT && type != WIRE_BYTES) || !take_varint(&after, &field->value))
        return false;

    if (field->has_length && field->value > after.size)
        return false;
    if (field->has_length)
        field->body = take_bytes(&after, (size_t)field->value);
    *rest = after;
    return true;
}

static uint64_t roll_below(uint64_t *state, uint64_t limit) {
    *state = hash_mix(*state, 1);
    return *state % limit;
}

/* One field of a message, and the bytes around it. */
typedef struct {
    span before, whole, after;
    wire_field field;
} cut;

static bool choose_field(span message, uint64_t *state, cut *chosen) {
    uint64_t seen = 0;
    wire_field field;

    for (span rest = message, start = rest; wire_take_field(&rest, &field); start = rest) {
        if (!roll_below(state, ++seen))
            *chosen = (cut){{message.data, message.size - start.size},
                            {start.data, start.size - rest.size},
                            rest,
                            field};
    }
    return seen;
}

/* Drops or doubles a whole field, or leaves the choice to libFuzzer. */
static buffer mutate_message(span message, uint64_t *state) {
    buffer out = {0};
    cut chosen;

    if (!roll_below(state, 4) && choose_field(message, state, &chosen)) {
        buffer_append(&out, chosen.before.data, chosen.before.size);
        for (uint64_t copies = 2 * roll_below(state, 2); copies; copies--)
            buffer_append(&out, chosen.whole.data, chosen.whole.size);
        buffer_append(&out, chosen.after.data, chosen.after.size);
        return out;
    }

    buffer_append(&out, message.data, message.size);
    buffer_reserve(&out, GROWTH_BYTES);
    out.size = LLVMFuzzerMutate((uint8_t *)out.data, out.size, out.size + GROWTH_BYTES);
    return out;
}

static void wrap(buffer *inner, const cut *around) {
    buffer outer = {0};

    buffer_append(&outer, around->before.data, around->before.size);
    put_varint(&outer, around->field.number << 3 | WIRE_BYTES);
    put_varint(&outer, inner->size);
    buffer_append(&outer, inner->data, inner->size);
    buffer_append(&outer, around->after.data, around->after.size);
    buffer_free(inner);
    *inner = outer;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    uint64_t state = seed;
    span message = {data, size};
    cut path[MAX_DEPTH];
    size_t depth = 0;

    while (depth < MAX_DEPTH && roll_below(&state, STOP_ONE_IN) &&
           choose_field(message, &state, &path[depth]) && path[depth].field.has_length)
        message = path[depth++].field.body;

    buffer changed = mutate_message(message, &state);
    while (depth)
        wrap(&changed, &path[--depth]);

    bool fits = changed.size && changed.size <= max_size;
    if (fits)
        memcpy(data, changed.data, changed.size);
    size = fits ? changed.size : LLVMFuzzerMutate(data, size, max_size);
    buffer_free(&changed);
    return size;
}
