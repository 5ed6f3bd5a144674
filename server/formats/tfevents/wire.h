/* Takes protocol buffer fields off the front of a message.
 *
 * Each wire_take function consumes its field if that comes next and is whole, and otherwise
 * consumes nothing. So a message is understood exactly when its wire ends up empty.
 */
#ifndef FORMATS_TFEVENTS_WIRE_H
#define FORMATS_TFEVENTS_WIRE_H

#include "base/bytes.h"

/* A field opens with a key of one byte: its number, up to 15, and one of these. */
enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_DELIMITED = 2, WIRE_FIXED32 = 5 };
#define WIRE_KEY(number, type) ((number) << 3 | (type))

typedef struct {
    const uint8_t *at, *end;
} wire;

static inline bool wire_is_empty(wire in) {
    return in.at == in.end;
}

static inline span wire_span(wire in) {
    return (span){in.at, (size_t)(in.end - in.at)};
}

/* Returns the field's bytes, or NULL. */
static inline const uint8_t *wire_take_fixed(wire *in, uint8_t key, ptrdiff_t size) {
    if (in->end - in->at <= size || *in->at != key)
        return NULL;
    in->at += 1 + size;
    return in->at - size;
}

static inline bool wire_take_varint(wire *in, uint8_t key, uint64_t *value) {
    if (wire_is_empty(*in) || *in->at != key)
        return false;

    uint64_t sum = 0;
    const uint8_t *at = in->at + 1;
    for (int shift = 0; shift < 64 && at < in->end; shift += 7) {
        sum |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80) {
            in->at = at;
            *value = sum;
            return true;
        }
    }
    return false;
}

static inline bool wire_take_delimited(wire *in, uint8_t key, wire *inner) {
    const ptrdiff_t longest_prefix = 6; /* protobuf-c takes a length of at most five bytes */
    wire rest = *in;
    uint64_t size;

    if (in->end - in->at < 2 || *in->at != key)
        return false;
    if (in->at[1] < 0x80) {
        size = in->at[1];
        rest.at += 2;
    } else if (!wire_take_varint(&rest, key, &size) || rest.at - in->at > longest_prefix) {
        return false;
    }
    if (size > wire_span(rest).size)
        return false;
    *inner = (wire){rest.at, rest.at + size};
    in->at = inner->end;
    return true;
}

#endif
