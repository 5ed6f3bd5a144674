/* A hash map from bytes to pointers. A zeroed map is empty.
 *
 * Keys are borrowed, and usually live inside their values. Values are never NULL.
 */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/bytes.h"

typedef struct map_slot map_slot;

typedef struct {
    map_slot *slots;
    size_t count, capacity;
} map;

void *map_get(const map *table, span key);

/* Adds the entry, or replaces both the key and the value of an equal one. */
void map_put(map *table, span key, void *value);

void map_remove(map *table, span key);

/* Yields each value in turn, from a `position` of 0, and then NULL. Change nothing meanwhile. */
void *map_next(const map *table, size_t *position);

void map_free(map *table);

#endif
