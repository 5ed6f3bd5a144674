#include "formats/tfevents/stencil.h"

#include "formats/tfevents/wire.h"

enum { MAX_RECORD_BYTES = 256 << 10, VARINT_BITS = 0x7f };

static void make_hole(stencil *made, size_t start, size_t size, uint8_t bits) {
    for (size_t at = start; at < start + size; at++) {
        uint8_t *kept = (uint8_t *)&made->pieces[at / sizeof(stencil_block)].kept;
        kept[at % sizeof(stencil_block)] &= (uint8_t)~bits;
    }
}

/* Whether the event opens with its time, and then has a step that lies within one word, or none. */
static bool measure_step(span framed, size_t *step_size) {
    wire in = {framed.data + RECORD_HEADER_BYTES, framed.data + framed.size - RECORD_FOOTER_BYTES};
    uint64_t step;

    if (!wire_take_fixed(&in, WIRE_KEY(1, WIRE_FIXED64), sizeof(double)))
        return false;
    bool has_step = wire_take_varint(&in, WIRE_KEY(2, WIRE_VARINT), &step);
    *step_size = has_step ? (size_t)(in.at - framed.data) - STENCIL_STEP_AT : 0;
    return *step_size <= sizeof step;
}

static bool holds_only_scalars(const event *decoded) {
    for (size_t i = 0; i < decoded->value_count; i++) {
        if (!decoded->values[i].scalar_bytes)
            return false;
    }
    return decoded->value_count > 0;
}

bool stencil_cut(stencil *made, span framed, const event *decoded, arena *memory) {
    size_t step_size, compared = framed.size - RECORD_FOOTER_BYTES;
    if (framed.size > MAX_RECORD_BYTES || !holds_only_scalars(decoded) ||
        !measure_step(framed, &step_size))
        return false;

    size_t count = (compared + sizeof(stencil_block) - 1) / sizeof(stencil_block);
    stencil_piece *pieces = arena_alloc(memory, count * sizeof *pieces);
    if (!pieces)
        return false;

    *made = (stencil){.size = framed.size, .pieces = pieces, .pieces_end = pieces + count};
    memset(pieces, 0, count * sizeof *pieces);
    for (size_t i = 0, at = 0; at < compared; i++, at += sizeof(stencil_block)) {
        size_t size = compared - at < sizeof(stencil_block) ? compared - at : sizeof(stencil_block);
        memcpy(&made->pieces[i].bytes, framed.data + at, size);
        memset(&made->pieces[i].kept, UINT8_MAX, size);
    }

    make_hole(made, STENCIL_TIME_AT, sizeof(double), UINT8_MAX);
    make_hole(made, STENCIL_STEP_AT, step_size, VARINT_BITS);
    memset(&made->step_bits, VARINT_BITS, step_size);
    for (size_t i = 0; i < decoded->value_count; i++) {
        const event_value *value = &decoded->values[i];
        make_hole(made, (size_t)(value->scalar_bytes - framed.data),
                  value->scalar.type == NUMBER_FLOAT32 ? sizeof(float) : sizeof(double), UINT8_MAX);
    }
    return true;
}

/* The bytes of a block may fall into two of the whole's. */
static void add_block(stencil_piece *pieces, size_t at, const stencil_piece *added) {
    enum { BLOCK = sizeof(stencil_block) };
    uint8_t bytes[2 * BLOCK] = {0}, kept[2 * BLOCK] = {0};
    stencil_block part;

    memcpy(bytes + at % BLOCK, &added->bytes, BLOCK);
    memcpy(kept + at % BLOCK, &added->kept, BLOCK);
    for (size_t i = 0; i < 2; i++) {
        memcpy(&part, bytes + i * BLOCK, BLOCK);
        pieces[at / BLOCK + i].bytes |= part;
        memcpy(&part, kept + i * BLOCK, BLOCK);
        pieces[at / BLOCK + i].kept |= part;
    }
}

void stencil_append(stencil *whole, const stencil *next) {
    for (const stencil_piece *each = next->pieces; each < next->pieces_end; each++)
        add_block(whole->pieces, whole->size + (size_t)(each - next->pieces) * sizeof each->bytes,
                  each);
    whole->size += next->size;
    whole->pieces_end =
        whole->pieces + (whole->size + sizeof(stencil_block) - 1) / sizeof(stencil_block);
}
