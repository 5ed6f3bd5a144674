/* The nameless file that takes what the memory budget has no room for.
 *
 * It is opened when first needed, and goes away with the process. All functions are thread-safe,
 * but only one thread at a time may call spill_put.
 */
#ifndef STORE_SPILL_H
#define STORE_SPILL_H

#include "base/bytes.h"
#include "base/list.h"

typedef struct spill spill;

typedef struct {
    const char *folder;         /* NULL for the first of the usual ones that is on a disk */
    const string_list *logdirs; /* where the file must not be; may be NULL */
} spill_options;

/* The file is a row of slots, each known by its offset. */
enum { SPILL_SLOT_BYTES = 256 << 10 };

/* Whether the folder, if one was chosen, can take the file. If not, the reason is logged. */
bool spill_check_options(const spill_options *options);

/* Borrows what the options point to. */
spill *spill_new(spill_options options);
void spill_free(spill *file);

/* Writes to a free slot. Returns 0, or an errno. A lasting failure is logged once. */
int spill_put(spill *file, span bytes, uint64_t *slot);

/* Gives up if the bytes cannot be read. */
void spill_get(spill *file, uint64_t offset, uint8_t *bytes, size_t size);

/* Ends the process, because the disk did not give back what it took. The logs still have every
 * point, so a restart loses nothing, whereas going on would give wrong answers.
 */
_Noreturn void spill_give_up(const spill *file, const char *reason);

void spill_drop(spill *file, uint64_t slot);

#endif
