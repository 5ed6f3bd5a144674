#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    BLOCK_BYTES = 256 * 1024,
    MAX_KEPT_BYTES = 4 * BLOCK_BYTES,

    /* The allocator takes blocks of this size from the system, and gives them back to it. */
    LARGE_BLOCK_BYTES = 8 * BLOCK_BYTES,
    SMALL_BLOCK_COUNT = 4,

    ALIGNMENT = alignof(max_align_t)
};

struct arena_block {
    arena_block *older;
    size_t used, size, older_count;
    alignas(ALIGNMENT) char bytes[];
};

static void free_blocks(arena_block *block) {
    while (block) {
        arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(arena *pool, size_t budget) {
    pool->budget = budget;
    pool->is_spent = pool->is_over_budget = false;
    if (!pool->blocks)
        return;
    if (pool->blocks->size > MAX_KEPT_BYTES) {
        free_blocks(pool->blocks);
        pool->blocks = NULL;
        return;
    }

    free_blocks(pool->blocks->older);
    pool->blocks->older = NULL;
    pool->blocks->used = pool->blocks->older_count = 0;
}

static void *refuse(arena *pool) {
    pool->is_spent = true;
    return NULL;
}

void *arena_alloc(arena *pool, size_t size) {
    size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (padded < size || padded > pool->budget) {
        pool->is_over_budget = true;
        return refuse(pool);
    }

    arena_block *block = pool->blocks;
    if (!block || padded > block->size - block->used) {
        size_t count = block ? block->older_count + 1 : 0;
        size_t block_size = padded + (count < SMALL_BLOCK_COUNT ? BLOCK_BYTES : LARGE_BLOCK_BYTES);
        block = malloc(sizeof *block + block_size);
        if (!block)
            return refuse(pool);
        *block = (arena_block){.older = pool->blocks, .size = block_size, .older_count = count};
        pool->blocks = block;
    }

    void *memory = block->bytes + block->used;
    block->used += padded;
    pool->budget -= padded;
    return memory;
}

void arena_free(arena *pool) {
    free_blocks(pool->blocks);
    *pool = (arena){0};
}
