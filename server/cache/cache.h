/* The cache's folder: where it is, who may use what is in it, and how large it may grow.
 *
 * It has one file, an entry, for each large log. Any number of processes may share it. Nothing is
 * made before the first large log is met. All functions are thread-safe.
 */
#ifndef CACHE_CACHE_H
#define CACHE_CACHE_H

#include <stdint.h>

#include "base/list.h"

#define DEFAULT_CACHE_BYTES UINT64_C(1000000000)

typedef struct cache cache;

typedef struct {
    bool is_off;
    const char *folder;   /* NULL for the usual one */
    uint64_t limit_bytes; /* 0 for the default */
    bool is_eager;        /* for tests: it treats a few bytes as it would a large log */
} cache_options;

/* Borrows what it is given. It is NULL if it is off. */
cache *cache_new(const cache_options *options, const string_list *logdirs);

/* Accepts NULL. Every chunk that came from it must have been released. */
void cache_free(cache *kept);

bool cache_is_eager(const cache *kept);

/* Whether the folder is one that may be used: not among the logs, for one. All that follows needs
 * that. */
bool cache_is_usable(cache *kept);

/* Whether entries can be made, as far as that can be told without trying. */
bool cache_is_writable(cache *kept);

/* Opens an entry that only this user can have written. It is -1 if there is none. */
int cache_open_entry(const cache *kept, uint64_t key);

/* Makes an empty one in place of any other. It is -1 if that fails. */
int cache_create_entry(const cache *kept, uint64_t key);

/* Removes it, unless another has taken the place of the one that is open. */
void cache_remove_entry(const cache *kept, uint64_t key, int fd);

/* Lengthens an entry, and removes others that have not been used lately if it needs their room.
 * Returns false, with the entry as it was, if the limit or the disk does not allow it.
 */
bool cache_grow_entry(cache *kept, int fd, uint64_t size, uint64_t new_size);

/* Entries that stay open are counted, so that they leave descriptors for the rest. */
bool cache_take_descriptor(cache *kept);
void cache_return_descriptor(cache *kept);

#endif
