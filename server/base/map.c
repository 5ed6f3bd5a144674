/* Open addressing with linear probing. Removal shifts entries back, so there are no tombstones. */
#include "base/map.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"

enum { MIN_CAPACITY = 4 };

struct map_slot {
    const uint8_t *key;
    void *value;
    uint32_t key_size, hash;
};

static uint32_t hash_of(span key) {
    return (uint32_t)hash_bytes(0, key);
}

/* The slot that holds the key, or the empty one where it belongs. */
static map_slot *probe(const map *table, span key, uint32_t hash) {
    size_t mask = table->capacity - 1;

    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        map_slot *slot = &table->slots[at];
        if (!slot->value)
            return slot;
        if (slot->hash == hash && span_equal((span){slot->key, slot->key_size}, key))
            return slot;
    }
}

static void grow(map *table) {
    map old = *table;

    table->capacity = old.capacity ? old.capacity * 2 : MIN_CAPACITY;
    table->slots = must_zalloc(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        const map_slot *slot = &old.slots[i];
        if (slot->value)
            *probe(table, (span){slot->key, slot->key_size}, slot->hash) = *slot;
    }
    free(old.slots);
}

void *map_get(const map *table, span key) {
    return table->count ? probe(table, key, hash_of(key))->value : NULL;
}

void map_put(map *table, span key, void *value) {
    if ((table->count + 1) * 4 > table->capacity * 3)
        grow(table);

    uint32_t hash = hash_of(key);
    map_slot *slot = probe(table, key, hash);
    table->count += !slot->value;
    *slot = (map_slot){key.data, value, (uint32_t)key.size, hash};
}

void map_remove(map *table, span key) {
    const map_slot *found = table->count ? probe(table, key, hash_of(key)) : NULL;
    if (!found || !found->value)
        return;

    size_t mask = table->capacity - 1;
    size_t hole = (size_t)(found - table->slots);
    for (size_t at = (hole + 1) & mask; table->slots[at].value; at = (at + 1) & mask) {
        size_t distance_from_home = (at - table->slots[at].hash) & mask;
        if (distance_from_home >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole].value = NULL;
    table->count--;
}

void *map_next(const map *table, size_t *position) {
    while (*position < table->capacity) {
        void *value = table->slots[(*position)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void map_free(map *table) {
    free(table->slots);
    *table = (map){0};
}
