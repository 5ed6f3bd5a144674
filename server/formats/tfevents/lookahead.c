#include "formats/tfevents/lookahead.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/thread.h"
#include "formats/tfevents/intact.h"
#include "formats/tfevents/record.h"

/* Waking a thread is slow, so each sleeps until the other has done half of the ring. */
enum { BLOCK_BYTES = 128 << 10, RING_BLOCKS = 8, HALF_RING = RING_BLOCKS / 2 };

typedef struct {
    size_t size;
    uint8_t bytes[BLOCK_BYTES + RECORD_PADDING];
} block;

struct lookahead {
    int fd;
    uint64_t offset, end;
    pthread_t thread;
    size_t handed_out; /* the caller's alone */

    pthread_mutex_t lock; /* guards the next three, and is taken alone */
    size_t filled, used;  /* how many blocks have been */
    bool has_ended;
    pthread_cond_t changed;

    block ring[RING_BLOCKS];
};

/* Returns whether to go on. */
static bool fill(lookahead *ahead, block *empty) {
    uint64_t left = ahead->end - ahead->offset;
    ssize_t got = pread(ahead->fd, empty->bytes, left < BLOCK_BYTES ? (size_t)left : BLOCK_BYTES,
                        (off_t)ahead->offset);

    empty->size = got > 0 ? intact_records((span){empty->bytes, (size_t)got}).size : 0;
    ahead->offset += empty->size;

    /* The rest is read again with the next block, so it must be little. */
    return empty->size > BLOCK_BYTES - BLOCK_BYTES / 8;
}

static void *read_ahead(void *argument) {
    lookahead *ahead = argument;

    for (bool goes_on = true; goes_on;) {
        goes_on = fill(ahead, &ahead->ring[ahead->filled % RING_BLOCKS]);

        pthread_mutex_lock(&ahead->lock);
        ahead->has_ended = !goes_on;
        if (++ahead->filled - ahead->used >= HALF_RING || !goes_on)
            pthread_cond_signal(&ahead->changed);
        while (goes_on && ahead->filled - ahead->used == RING_BLOCKS)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        pthread_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

static void lookahead_free(lookahead *ahead) {
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}

lookahead *lookahead_start(int fd, uint64_t offset, uint64_t end) {
    lookahead *ahead = malloc(sizeof *ahead);
    if (!ahead)
        return NULL;

    memset(ahead, 0, offsetof(lookahead, ring));
    ahead->fd = fd;
    ahead->offset = offset;
    ahead->end = end;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    if (thread_try_start(&ahead->thread, read_ahead, ahead) == 0)
        return ahead;
    lookahead_free(ahead);
    return NULL;
}

span lookahead_next(lookahead *ahead) {
    pthread_mutex_lock(&ahead->lock);
    ahead->used = ahead->handed_out;
    if (ahead->filled - ahead->used <= HALF_RING)
        pthread_cond_signal(&ahead->changed);
    while (ahead->filled == ahead->used && !ahead->has_ended)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    bool has_block = ahead->filled > ahead->used;
    pthread_mutex_unlock(&ahead->lock);
    if (!has_block)
        return (span){0};

    const block *next = &ahead->ring[ahead->handed_out++ % RING_BLOCKS];
    return (span){next->bytes, next->size};
}

void lookahead_finish(lookahead *ahead) {
    pthread_join(ahead->thread, NULL);
    lookahead_free(ahead);
}
