/* A quick hash that is the same on every machine. It is no defence against chosen input. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/bytes.h"

static inline uint64_t hash_mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ state >> 32;
}

/* `state` is 0, or the hash of what came before. */
static inline uint64_t hash_bytes(uint64_t state, span bytes) {
    uint64_t rest = 0;
    size_t at = 0;

    state = hash_mix(state, bytes.size);
    for (; at + 8 <= bytes.size; at += 8)
        state = hash_mix(state, load_u64(bytes.data + at));
    for (; at < bytes.size; at++)
        rest = rest << 8 | bytes.data[at];
    return hash_mix(hash_mix(state, rest), 0);
}

#endif
