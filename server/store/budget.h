/* Holds the chunks' bytes, and moves the oldest to the spill file to keep within a memory limit.
 *
 * Summaries and indexes stay in memory and count toward the limit, so most queries never touch the
 * disk. Spilled bytes do not come back to stay: the kernel's page cache is the only cache.
 *
 * The bytes are packed in slabs, which go to the disk whole and back to the system at once. With
 * malloc, the holes that they leave between summaries would double the memory.
 *
 * All functions are thread-safe. The budget's lock may be taken under the store's, and no I/O
 * happens under it.
 */
#ifndef STORE_BUDGET_H
#define STORE_BUDGET_H

#include "store/spill.h"

typedef struct budget budget;

/* Immutable bytes in a budget's care. It must stay at one address until it is freed. */
typedef struct parcel {
    budget *keeper;
    struct slab *home;
    struct parcel *next, **link; /* among those of its slab */
    uint32_t offset, size, checksum;
} parcel;

/* Parcels that will soon be replaced have slabs of their own, where they leave no holes. */
typedef enum { LIFE_LONG, LIFE_SHORT, LIFE_COUNT } parcel_life;

typedef struct {
    uint64_t resident_bytes, spilled_bytes; /* of the slabs */
    uint64_t parcel_count;
    int error; /* why the spill is failing, or 0 */
} budget_usage;

budget *budget_new(uint64_t limit_bytes, spill_options options);

/* Every parcel must have been freed. */
void budget_free(budget *memory);

uint64_t budget_limit(const budget *memory);
budget_usage budget_read_usage(budget *memory);

/* From now on, spills what does not fit beside `other_bytes`. If that fails, it stays in memory. */
void budget_enforce(budget *memory, uint64_t other_bytes);

/* Copies in at most SPILL_SLOT_BYTES. Like parcel_read it may wait for the disk, so hold no lock.
 */
void parcel_init(parcel *made, budget *memory, span bytes, parcel_life life);

/* Copies out `size` bytes. */
void parcel_read(const parcel *from, uint8_t *bytes);

void parcel_free(parcel *unwanted);

#endif
