/* Many small allocations that are all freed at once, within a budget. A zeroed arena is empty. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct arena_block arena_block;

typedef struct {
    arena_block *blocks; /* newest first */
    size_t budget;       /* bytes that may still be handed out */
    bool is_spent;       /* an allocation has failed since the last reset */
    bool is_over_budget; /* one has failed for the budget, and not for the machine's memory */
} arena;

/* Takes back every allocation and sets a new budget. One small block is kept for reuse. */
void arena_reset(arena *pool, size_t budget);

/* Memory aligned for any type, or NULL once the budget or the machine's memory is spent. */
void *arena_alloc(arena *pool, size_t size);

void arena_free(arena *pool);

#endif
