/* Keeps the store within its memory, by moving the oldest chunks' bytes to the spill file.
 *
 * Summaries and indexes stay in memory and count toward the budget, so most queries never touch the
 * disk. Spilled bytes do not come back to stay: the kernel's page cache is the only cache.
 *
 * All functions are thread-safe. The budget's lock may be taken under the store's, and no I/O
 * happens under it.
 */
#ifndef STORE_BUDGET_H
#define STORE_BUDGET_H

#include "store/spill.h"

typedef struct budget budget;

/* Immutable bytes that are in memory or in the spill file. It must not move once admitted. */
typedef struct parcel {
    budget *keeper; /* NULL until it is admitted */
    uint8_t *bytes; /* owned; NULL once it is spilled */
    union {
        struct {
            struct parcel *older, *newer;
        };
        spill_slot slot;
    };
    uint32_t size;
} parcel;

typedef struct {
    uint64_t resident_bytes, spilled_bytes; /* of the parcels' contents */
    uint64_t parcel_count;
    int error; /* why the spill is failing, or 0 */
} budget_usage;

budget *budget_new(uint64_t limit_bytes, spill_options options);

/* Every admitted parcel must have been freed. */
void budget_free(budget *memory);

uint64_t budget_limit(const budget *memory);
budget_usage budget_read_usage(budget *memory);

void budget_admit(budget *memory, parcel *added);

/* Spills until the rest fits beside `other_bytes`. If that fails, the bytes stay in memory. */
void budget_enforce(budget *memory, uint64_t other_bytes);

/* Copies out `size` bytes. */
void parcel_read(const parcel *from, uint8_t *bytes);

void parcel_free(parcel *unwanted);

#endif
