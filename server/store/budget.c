#include "store/budget.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "os/memory.h"
#include "os/processor.h"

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
    parcel_life life;
    struct slab *older, *newer; /* in one of the rings, or NULL */
} slab;

struct budget {
    uint64_t limit_bytes;
    spill *file;
    crc32c_function *crc;

    pthread_mutex_t spilling; /* held by the one thread that spills, and taken before `lock` */
    double retry_s;

    pthread_mutex_t lock;      /* guards the rest, the slabs and the parcels */
    slab ring;                 /* closes the ring of those in memory */
    slab *filling[LIFE_COUNT]; /* the ones that take new parcels, or NULL */
    slab thin;                 /* closes the ring of spilled ones that are less than half alive */
    const slab *busy;          /* is being written or read back, so it must stay as it is */
    uint64_t rescue_count;
    uint64_t allowed_bytes;
    budget_usage usage;
};

budget *budget_new(uint64_t limit_bytes, spill_options options) {
    budget *memory = must_zalloc(1, sizeof *memory);

    memory->limit_bytes = limit_bytes;
    memory->file = spill_new(options);
    memory->crc = processor_crc32c();
    memory->ring = (slab){.older = &memory->ring, .newer = &memory->ring};
    memory->thin = (slab){.older = &memory->thin, .newer = &memory->thin};
    memory->allowed_bytes = limit_bytes;
    pthread_mutex_init(&memory->spilling, NULL);
    pthread_mutex_init(&memory->lock, NULL);
    return memory;
}

uint64_t budget_limit(const budget *memory) {
    return memory->limit_bytes;
}

budget_usage budget_read_usage(budget *memory) {
    thread_lock_eagerly(&memory->lock);
    budget_usage usage = memory->usage;
    pthread_mutex_unlock(&memory->lock);
    return usage;
}

/* The static functions from here to `tidy` expect the lock to be held. */

static void join_ring(slab *ring, slab *added) {
    added->older = ring->older;
    added->newer = ring;
    added->older->newer = ring->older = added;
}

static void leave_ring(slab *member) {
    if (!member->older)
        return;

    member->older->newer = member->newer;
    member->newer->older = member->older;
    member->older = member->newer = NULL;
}

static slab *add_slab(budget *memory, parcel_life life) {
    slab *added = must_alloc(sizeof *added);

    *added = (slab){.bytes = memory_must_map(SLAB_BYTES), .life = life};
    join_ring(&memory->ring, added);
    memory->usage.resident_bytes += SLAB_BYTES;
    return added;
}

static bool is_filling(const budget *memory, const slab *each) {
    return each == memory->filling[each->life];
}

static void free_bytes(budget *memory, slab *resident) {
    leave_ring(resident);
    memory->usage.resident_bytes -= SLAB_BYTES;
    memory_unmap(resident->bytes, SLAB_BYTES);
    resident->bytes = NULL;
}

static void move_in(budget *memory, parcel *moved, const uint8_t *bytes, parcel_life life) {
    slab *home = memory->filling[life];
    if (!home || moved->size > SLAB_BYTES - home->used_bytes)
        home = memory->filling[life] = add_slab(memory, life);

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

/* Moves the slab's parcels to one that is being filled, and frees it. `bytes` are its contents. */
static void dissolve(budget *memory, slab *thinned, const uint8_t *bytes) {
    for (parcel *each = thinned->parcels, *next; each; each = next) {
        next = each->next;
        move_in(memory, each, bytes + each->offset, thinned->life);
    }

    if (thinned->bytes) {
        free_bytes(memory, thinned);
    } else {
        leave_ring(thinned);
        spill_drop(memory->file, thinned->slot);
        memory->usage.spilled_bytes -= SLAB_BYTES;
    }
    free(thinned);
}

/* No slab stays less than half alive. Moving the rest out costs no more than the freed parcels did
 * when they moved in.
 */
static void tidy(budget *memory, slab *thinned) {
    if (is_filling(memory, thinned) || thinned == memory->busy ||
        (thinned->parcels && thinned->live_bytes >= thinned->used_bytes / 2))
        return;

    if (thinned->bytes || !thinned->parcels)
        dissolve(memory, thinned, thinned->bytes);
    else if (!thinned->older)
        join_ring(&memory->thin, thinned);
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

/* These two are for the thread that holds `spilling`. They return whether they moved a slab. */

static bool spill_oldest(budget *memory) {
    thread_lock_eagerly(&memory->lock);
    slab *oldest = memory->ring.newer;
    bool is_over =
        memory->usage.resident_bytes > memory->allowed_bytes && oldest != memory->ring.older;
    memory->busy = is_over ? oldest : NULL;
    if (is_over && is_filling(memory, oldest))
        memory->filling[oldest->life] = NULL;
    memory->usage.error = is_over ? memory->usage.error : 0;
    pthread_mutex_unlock(&memory->lock);
    if (!is_over)
        return false;

    int error = spill_put(memory->file, (span){oldest->bytes, oldest->used_bytes}, &oldest->slot);
    memory->retry_s = error ? clock_monotonic_s() + RETRY_S : 0;

    thread_lock_eagerly(&memory->lock);
    if (!error) {
        free_bytes(memory, oldest);
        memory->usage.spilled_bytes += SLAB_BYTES;
    }
    memory->usage.error = error;
    memory->busy = NULL;
    tidy(memory, oldest);
    pthread_mutex_unlock(&memory->lock);
    return !error;
}

static bool rescue_thin(budget *memory) {
    thread_lock_eagerly(&memory->lock);
    slab *thinned = memory->thin.newer == &memory->thin ? NULL : memory->thin.newer;
    memory->busy = thinned;
    pthread_mutex_unlock(&memory->lock);
    if (!thinned)
        return false;

    uint8_t *bytes = must_alloc(thinned->used_bytes);
    spill_get(memory->file, thinned->slot, bytes, thinned->used_bytes);

    thread_lock_eagerly(&memory->lock);
    memory->busy = NULL;
    memory->rescue_count++;
    dissolve(memory, thinned, bytes);
    pthread_mutex_unlock(&memory->lock);
    free(bytes);
    return true;
}

static void keep_within(budget *memory) {
    pthread_mutex_lock(&memory->spilling);
    for (bool has_moved = true; has_moved && clock_monotonic_s() >= memory->retry_s;) {
        bool has_rescued = rescue_thin(memory);
        has_moved = spill_oldest(memory) || has_rescued;
    }
    pthread_mutex_unlock(&memory->spilling);
}

void budget_enforce(budget *memory, uint64_t other_bytes) {
    uint64_t limit = memory->limit_bytes, least = limit / MIN_RESIDENT_DIVISOR;

    thread_lock_eagerly(&memory->lock);
    memory->allowed_bytes = other_bytes + least < limit ? limit - other_bytes : least;
    pthread_mutex_unlock(&memory->lock);
    keep_within(memory);
}

void parcel_init(parcel *made, budget *memory, span bytes, parcel_life life) {
    *made = (parcel){.keeper = memory,
                     .size = (uint32_t)bytes.size,
                     .checksum = memory->crc(bytes.data, bytes.size)};
    if (!bytes.size)
        return;

    thread_lock_eagerly(&memory->lock);
    slab *filled = memory->filling[life];
    move_in(memory, made, bytes.data, life);
    memory->usage.parcel_count++;
    bool has_grown = made->home != filled;
    if (filled)
        tidy(memory, filled);
    pthread_mutex_unlock(&memory->lock);

    if (has_grown)
        keep_within(memory);
}

void parcel_read(const parcel *from, uint8_t *bytes) {
    budget *memory = from->keeper;
    bool is_read = false;
    if (!from->size)
        return;

    thread_lock_eagerly(&memory->lock);
    while (!is_read && !from->home->bytes) {
        uint64_t offset = from->home->slot + from->offset, rescue_count = memory->rescue_count;
        pthread_mutex_unlock(&memory->lock);
        spill_get(memory->file, offset, bytes, from->size);
        thread_lock_eagerly(&memory->lock);

        /* Otherwise it may have moved meanwhile, and its slot have gone to another slab. */
        is_read = memory->rescue_count == rescue_count;
    }
    if (!is_read)
        memcpy(bytes, from->home->bytes + from->offset, from->size);
    pthread_mutex_unlock(&memory->lock);

    if (memory->crc(bytes, from->size) != from->checksum)
        spill_give_up(memory->file, "its contents have changed");
}

void parcel_free(parcel *unwanted) {
    budget *memory = unwanted->keeper;
    if (!unwanted->size)
        return;

    thread_lock_eagerly(&memory->lock);
    *unwanted->link = unwanted->next;
    if (unwanted->next)
        unwanted->next->link = unwanted->link;
    unwanted->home->live_bytes -= unwanted->size;
    memory->usage.parcel_count--;
    tidy(memory, unwanted->home);
    pthread_mutex_unlock(&memory->lock);
}
