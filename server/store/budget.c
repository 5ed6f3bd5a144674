#include "store/budget.h"

#include "base/clock.h"
#include "base/memory.h"

/* However much else there is, this share of the budget is for the newest parcels. Those of a live
 * run are soon replaced, and writing each of them would wear out an SD card.
 */
enum { MIN_RESIDENT_DIVISOR = 8 };

static const double RETRY_S = 5;

struct budget {
    uint64_t limit_bytes;
    spill *file;

    pthread_mutex_t spilling; /* held by the one thread that spills, and taken before `lock` */
    buffer outgoing;
    double retry_s;

    pthread_mutex_t lock; /* guards the rest, and the admitted parcels */
    parcel queue;         /* closes the ring of those in memory */
    parcel *leaving;      /* the one being written, unless it has been freed meanwhile */
    budget_usage usage;
};

budget *budget_new(uint64_t limit_bytes, spill_options options) {
    budget *memory = must_zalloc(1, sizeof *memory);

    memory->limit_bytes = limit_bytes;
    memory->file = spill_new(options);
    memory->queue.older = memory->queue.newer = &memory->queue;
    pthread_mutex_init(&memory->spilling, NULL);
    pthread_mutex_init(&memory->lock, NULL);
    return memory;
}

void budget_free(budget *memory) {
    spill_free(memory->file);
    buffer_free(&memory->outgoing);
    pthread_mutex_destroy(&memory->spilling);
    pthread_mutex_destroy(&memory->lock);
    free(memory);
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

void budget_admit(budget *memory, parcel *added) {
    added->keeper = memory;

    pthread_mutex_lock(&memory->lock);
    added->newer = &memory->queue;
    added->older = memory->queue.older;
    added->older->newer = added->newer->older = added;
    memory->usage.resident_bytes += added->size;
    memory->usage.parcel_count++;
    pthread_mutex_unlock(&memory->lock);
}

/* Expects the lock to be held. */
static void free_bytes(budget *memory, parcel *resident) {
    resident->older->newer = resident->newer;
    resident->newer->older = resident->older;
    memory->usage.resident_bytes -= resident->size;
    free(resident->bytes);
    resident->bytes = NULL;
}

/* Copies the oldest parcel to `outgoing`, if any has to go. */
static bool choose_leaving(budget *memory, uint64_t allowed_bytes) {
    pthread_mutex_lock(&memory->lock);
    bool is_over = memory->usage.resident_bytes > allowed_bytes;
    if (is_over) {
        memory->leaving = memory->queue.newer;
        memory->outgoing.size = 0;
        buffer_append(&memory->outgoing, memory->leaving->bytes, memory->leaving->size);
    } else {
        memory->usage.error = 0;
    }
    pthread_mutex_unlock(&memory->lock);
    return is_over;
}

static bool spill_leaving(budget *memory) {
    spill_slot slot = {0};
    int error = spill_put(memory->file, buffer_span(&memory->outgoing), &slot);

    pthread_mutex_lock(&memory->lock);
    if (!error && memory->leaving) {
        free_bytes(memory, memory->leaving);
        memory->leaving->slot = slot;
        memory->usage.spilled_bytes += memory->leaving->size;
    } else if (!error) {
        spill_drop(memory->file, slot, memory->outgoing.size);
    }
    memory->leaving = NULL;
    memory->usage.error = error;
    pthread_mutex_unlock(&memory->lock);
    return !error;
}

void budget_enforce(budget *memory, uint64_t other_bytes) {
    uint64_t limit = memory->limit_bytes, least = limit / MIN_RESIDENT_DIVISOR;
    uint64_t allowed_bytes = other_bytes + least < limit ? limit - other_bytes : least;

    pthread_mutex_lock(&memory->spilling);
    while (clock_monotonic_s() >= memory->retry_s && choose_leaving(memory, allowed_bytes)) {
        if (!spill_leaving(memory))
            memory->retry_s = clock_monotonic_s() + RETRY_S;
    }
    pthread_mutex_unlock(&memory->spilling);
}

void parcel_read(const parcel *from, uint8_t *bytes) {
    budget *memory = from->keeper;
    if (!memory) {
        memcpy(bytes, from->bytes, from->size);
        return;
    }

    pthread_mutex_lock(&memory->lock);
    bool is_resident = from->bytes != NULL;
    if (is_resident)
        memcpy(bytes, from->bytes, from->size);
    pthread_mutex_unlock(&memory->lock);

    if (!is_resident)
        spill_get(memory->file, from->slot, bytes, from->size);
}

void parcel_free(parcel *unwanted) {
    budget *memory = unwanted->keeper;
    if (!memory) {
        free(unwanted->bytes);
        return;
    }

    pthread_mutex_lock(&memory->lock);
    if (unwanted->bytes) {
        free_bytes(memory, unwanted);
    } else {
        spill_drop(memory->file, unwanted->slot, unwanted->size);
        memory->usage.spilled_bytes -= unwanted->size;
    }
    if (memory->leaving == unwanted)
        memory->leaving = NULL;
    memory->usage.parcel_count--;
    pthread_mutex_unlock(&memory->lock);
}
