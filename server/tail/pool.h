/* The threads that read files. Each file gets short turns, so a huge one delays no other. */
#ifndef TAIL_POOL_H
#define TAIL_POOL_H

#include "tail/reader.h"

typedef struct pool pool;
typedef struct job job;

/* Returns NULL, with the reason logged, if no thread can start. */
pool *pool_start(store *data);

/* Stops the threads. Jobs can still be dropped afterwards. */
void pool_stop(pool *workers);

/* Every job must have been dropped. */
void pool_free(pool *workers);

/* Takes over the reader, and has it read. */
job *pool_add(pool *workers, reader *file);

/* Says that the job's file may have changed. */
void pool_wake(pool *workers, job *task);

/* Has the job read another file in place of its own. */
void pool_redirect(pool *workers, job *task, const char *path);

/* Wakes the job only if its reader is stuck. */
void pool_retry(pool *workers, job *task);

/* Frees the job and its reader, as soon as no thread is using them. */
void pool_drop(pool *workers, job *task);

/* Waits until no job is busy, or until that time of the monotonic clock. */
void pool_wait_until_idle(pool *workers, double deadline_s);

/* The store's first load ends once each job added before this call has caught up. */
void pool_end_first_load(pool *workers);

#endif
