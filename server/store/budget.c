#include "store/budget.h"

#include "base/clock.h"
#include "base/memory.h"
#include "tfevents/crc32c.h"

enum {
    SLAB_BYTES = SPILL_SLOT_BYTES,

    /* However much else there is, this share of the limit is for the newest parcels. Those of a
     * live run are soon replaced, and writing each of them would wear out an SD card.
     */
    MIN_RESIDENT_DIVISOR = 8,
};

static const double RETRY_S = 5;

typedef struct slab {
    uint8_t *bytes; /* NULL once it is spilled */
    uint64_t slot;  /* then */
    size_t used_bytes, live_bytes;
    parcel *parcels;
    struct slab *older, *newer; /* among those in memory */
} slab;

struct budget {
    uint64_t limit_bytes;
    spill *file;
    crc32c_function *crc;

    pthread_mutex_t spilling; /* held by the one thread that spills, and taken before `lock` */
    double retry_s;

    pthread_mutex_t lock; /* guards the rest, the slabs and the parcels */
    slab ring;            /* closes the ring of those in memory; the newest takes new parcels */
    const slab *leaving;  /* is being written, so it must stay as it is */
    budget_usage usage;
};

budget *budget_new(uint64_t limit_bytes, spill_options options) {
    budget *memory = must_zalloc(1, sizeof *memory);

    memory->limit_bytes = limit_bytes;
    memory->file = spill_new(options);
    memory->crc = crc32c_best();
    memory->ring = (slab){.used_bytes = SLAB_BYTES, .older = &memory->ring, .newer = &memory->ring};
    pthread_mutex_init(&memory->spilling, NULL);
    pthread_mutex_init(&memory->lock, NULL);
    return memory;
}

uint64_t budget_limit(const budget *memory) {
    return memory->limit_bytes;
}

budget_usage budget_read_usage(budget *memory) {
    pthread_mutex_lock(&memory->lock);
    budget_usage usage = memory->usage;
    pthread_mutex_unlock(&memory->lock);
    return usage;
}

/* The static functions from here to `tidy` expect the lock to be held. */

static slab *add_slab(budget *memory) {
    slab *added = must_alloc(sizeof *added);

    *added =
        (slab){.bytes = must_map(SLAB_BYTES), .older = memory->ring.older, .newer = &memory->ring};
    added->older->newer = added->newer->older = added;
    memory->usage.resident_bytes += SLAB_BYTES;
    return added;
}

static void free_bytes(budget *memory, slab *resident) {
    resident->older->newer = resident->newer;
    resident->newer->older = resident->older;
    memory->usage.resident_bytes -= SLAB_BYTES;
    unmap(resident->bytes, SLAB_BYTES);
    resident->bytes = NULL;
}

static void move_in(budget *memory, parcel *moved, const uint8_t *bytes) {
    slab *home = memory->ring.older;
    if (moved->size > SLAB_BYTES - home->used_bytes)
        home = add_slab(memory);

    memcpy(home->bytes + home->used_bytes, bytes, moved->size);
    moved->home = home;
    moved->offset = (uint32_t)home->used_bytes;
    home->used_bytes += moved->size;
    home->live_bytes += moved->size;

    moved->link = &home->parcels;
    moved->next = home->parcels;
    if (moved->next)
        moved->next->link = &moved->next;
    home->parcels = moved;
}

/* Frees a slab that is empty, or that is in memory and less than half alive. Moving the rest out
 * costs no more than the freed parcels did when they moved in.
 */
static void tidy(budget *memory, slab *thinned) {
    if (thinned == memory->ring.older || thinned == memory->leaving ||
        (thinned->parcels && (!thinned->bytes || thinned->live_bytes >= thinned->used_bytes / 2)))
        return;

    if (thinned->bytes) {
        for (parcel *each = thinned->parcels, *next; each; each = next) {
            next = each->next;
            move_in(memory, each, thinned->bytes + each->offset);
        }
        free_bytes(memory, thinned);
    } else {
        spill_drop(memory->file, thinned->slot);
        memory->usage.spilled_bytes -= SLAB_BYTES;
    }
    free(thinned);
}

void budget_free(budget *memory) {
    for (slab *each = memory->ring.newer, *next; each != &memory->ring; each = next) {
        next = each->newer;
        free_bytes(memory, each);
        free(each);
    }
    spill_free(memory->file);
    pthread_mutex_destroy(&memory->spilling);
    pthread_mutex_destroy(&memory->lock);
    free(memory);
}

/* Returns whether it spilled a slab. */
static bool spill_oldest(budget *memory, uint64_t allowed_bytes) {
    pthread_mutex_lock(&memory->lock);
    slab *oldest = memory->ring.newer;
    bool is_over = memory->usage.resident_bytes > allowed_bytes && oldest != memory->ring.older;
    memory->leaving = is_over ? oldest : NULL;
    memory->usage.error = is_over ? memory->usage.error : 0;
    pthread_mutex_unlock(&memory->lock);
    if (!is_over)
        return false;

    int error = spill_put(memory->file, (span){oldest->bytes, oldest->used_bytes}, &oldest->slot);
    memory->retry_s = error ? clock_monotonic_s() + RETRY_S : 0;

    pthread_mutex_lock(&memory->lock);
    if (!error) {
        free_bytes(memory, oldest);
        memory->usage.spilled_bytes += SLAB_BYTES;
    }
    memory->usage.error = error;
    memory->leaving = NULL;
    tidy(memory, oldest);
    pthread_mutex_unlock(&memory->lock);
    return !error;
}

void budget_enforce(budget *memory, uint64_t other_bytes) {
    uint64_t limit = memory->limit_bytes, least = limit / MIN_RESIDENT_DIVISOR;
    uint64_t allowed_bytes = other_bytes + least < limit ? limit - other_bytes : least;

    pthread_mutex_lock(&memory->spilling);
    while (clock_monotonic_s() >= memory->retry_s && spill_oldest(memory, allowed_bytes))
        continue;
    pthread_mutex_unlock(&memory->spilling);
}

void parcel_init(parcel *made, budget *memory, span bytes) {
    *made = (parcel){.keeper = memory,
                     .size = (uint32_t)bytes.size,
                     .checksum = memory->crc(bytes.data, bytes.size)};

    pthread_mutex_lock(&memory->lock);
    slab *was_newest = memory->ring.older;
    move_in(memory, made, bytes.data);
    memory->usage.parcel_count++;
    if (was_newest != &memory->ring)
        tidy(memory, was_newest);
    pthread_mutex_unlock(&memory->lock);
}

void parcel_read(const parcel *from, uint8_t *bytes) {
    budget *memory = from->keeper;

    pthread_mutex_lock(&memory->lock);
    bool is_resident = from->home->bytes != NULL;
    if (is_resident)
        memcpy(bytes, from->home->bytes + from->offset, from->size);
    pthread_mutex_unlock(&memory->lock);

    /* A spilled parcel never moves again. */
    if (!is_resident)
        spill_get(memory->file, from->home->slot + from->offset, bytes, from->size, from->checksum);
}

void parcel_free(parcel *unwanted) {
    budget *memory = unwanted->keeper;

    pthread_mutex_lock(&memory->lock);
    *unwanted->link = unwanted->next;
    if (unwanted->next)
        unwanted->next->link = unwanted->link;
    unwanted->home->live_bytes -= unwanted->size;
    memory->usage.parcel_count--;
    tidy(memory, unwanted->home);
    pthread_mutex_unlock(&memory->lock);
}
