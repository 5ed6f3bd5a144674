#include "tail/pool.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "os/memory.h"
#include "os/processor.h"

/* At least two, so that one slow disk does not stop everything. */
enum { MIN_THREADS = 2, MAX_THREADS = 8 };

/* So many small files need about as much as memory_extend_heap gives. */
enum { TURNS_PER_HEAP_STEP = 100 };

/* How long an idle thread keeps its scratch memory. */
static const double KEEP_SCRATCH_S = 2;

/* At a stop, no save begins after this long. */
static const double SAVING_AT_STOP_S = 1;

struct job {
    reader *file;
    job *next;
    bool is_busy;    /* queued or running */
    bool is_woken;   /* since its turn began */
    bool is_unsaved; /* it is among the pool's */
    bool is_stuck, is_dropped, is_first_load;
    bool is_borrower;           /* its reader borrows kinds from other files */
    uint64_t declarations_seen; /* its run's revision of those, when its last turn began */
};

typedef LIST(job *) job_list;

/* The lock guards the pool and its jobs. It is taken before the store's, never after. */
struct pool {
    store *data;
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_idle;
    size_t busy_count;
    job *head, *tail;
    job_list borrowers;
    job_list unsaved;       /* idle, but get a turn to write the cache when no other job waits */
    size_t first_load_left; /* one for each such job, and one until pool_end_first_load */
    bool first_load_is_open, is_stopping;
    pthread_t threads[MAX_THREADS];
    int thread_count, core_count;
};

static void remove_job(job_list *from, const job *task) {
    for (size_t i = from->count; i-- > 0;) {
        if (from->items[i] == task) {
            list_remove(from, i);
            return;
        }
    }
}

static void forget_unsaved(pool *workers, job *task) {
    if (task->is_unsaved)
        remove_job(&workers->unsaved, task);
    task->is_unsaved = false;
}

static void enqueue(pool *workers, job *task, bool at_front) {
    forget_unsaved(workers, task);
    task->is_busy = true;
    workers->busy_count++;
    task->next = at_front ? workers->head : NULL;
    if (!workers->head)
        workers->head = workers->tail = task;
    else if (at_front)
        workers->head = task;
    else
        workers->tail = workers->tail->next = task;
    pthread_cond_signal(&workers->has_work);
}

static void count_down_first_load(pool *workers) {
    if (--workers->first_load_left == 0)
        store_finish_loading(workers->data);
}

static uint64_t declarations_of(const pool *workers, const job *task) {
    return store_declarations_revision(workers->data, reader_run_name(task->file));
}

/* A borrower goes behind the files that wait, so that it sees the declarations of many at once. The
 * first load must not end with a tag of the wrong kind, so a lender's part in that passes to it.
 */
static void recheck_borrowers(pool *workers, const char *run_name, bool is_first_load) {
    for (size_t i = 0; i < workers->borrowers.count; i++) {
        job *task = workers->borrowers.items[i];
        if (strcmp(reader_run_name(task->file), run_name) != 0)
            continue;

        workers->first_load_left += is_first_load && !task->is_first_load;
        task->is_first_load |= is_first_load;
        if (!task->is_busy)
            enqueue(workers, task, false);
    }
}

/* Returns whether the job is over and must be freed. */
static bool end_turn(pool *workers, job *task, reader_result result, bool has_new_kinds) {
    if (!task->is_borrower && !task->is_dropped && reader_borrows_kinds(task->file)) {
        task->is_borrower = true;
        *list_add(&workers->borrowers) = task;
    }

    /* A lender may have ended its turn just now, and not found this one among the borrowers. */
    has_new_kinds |= task->is_borrower && task->declarations_seen != declarations_of(workers, task);
    if (has_new_kinds)
        recheck_borrowers(workers, reader_run_name(task->file), task->is_first_load);

    bool is_outdated = has_new_kinds && task->is_borrower && !task->is_dropped;
    if (task->is_first_load && result != READER_HAS_MORE && !is_outdated) {
        task->is_first_load = false;
        count_down_first_load(workers);
    }

    task->is_busy = false;
    task->is_stuck = result == READER_STUCK;
    if (result == READER_HAS_MORE || is_outdated || (task->is_woken && !task->is_dropped)) {
        enqueue(workers, task, false);
    } else if (result == READER_OWES_SAVE && !task->is_dropped) {
        task->is_unsaved = true;
        *list_add(&workers->unsaved) = task;
        pthread_cond_signal(&workers->has_work);
    }
    if (--workers->busy_count == 0)
        pthread_cond_broadcast(&workers->is_idle);
    return task->is_dropped && !task->is_busy;
}

static void job_free(job *task) {
    reader_free(task->file);
    free(task);
}

/* Frees a dropped job, whose file may have lent kinds. The lock must not be held. */
static void retire(pool *workers, job *task) {
    char *run_name = must_strdup(reader_run_name(task->file));

    job_free(task);
    pthread_mutex_lock(&workers->lock);
    recheck_borrowers(workers, run_name, false);
    pthread_mutex_unlock(&workers->lock);
    free(run_name);
}

/* Returns NULL when the pool stops. */
static job *wait_for_job(pool *workers, reader_scratch *scratch) {
    double deadline_s = clock_monotonic_s() + KEEP_SCRATCH_S;

    while (!workers->head && !workers->unsaved.count && !workers->is_stopping) {
        if (!clock_wait_until(&workers->has_work, &workers->lock, deadline_s)) {
            reader_scratch_free(scratch);
            deadline_s = INFINITY;
        }
    }
    if (workers->is_stopping)
        return NULL;
    if (!workers->head)
        enqueue(workers, workers->unsaved.items[workers->unsaved.count - 1], false);

    job *task = workers->head;
    workers->head = task->next;
    task->is_woken = false;
    return task;
}

static void *work(void *argument) {
    pool *workers = argument;
    reader_scratch *scratch = must_zalloc(1, sizeof *scratch);
    unsigned turn_count = 0;

    pthread_mutex_lock(&workers->lock);
    for (job *task; (task = wait_for_job(workers, scratch));) {
        reader_result result = READER_CAUGHT_UP;
        bool has_new_kinds = false;
        if (!task->is_dropped) {
            scratch->has_spare_core = 2 * workers->busy_count <= (size_t)workers->core_count;
            pthread_mutex_unlock(&workers->lock);
            if (++turn_count % TURNS_PER_HEAP_STEP == 0)
                memory_extend_heap();
            task->declarations_seen = declarations_of(workers, task);
            result = reader_advance(task->file, scratch);
            has_new_kinds = task->declarations_seen != declarations_of(workers, task);
            thread_lock_eagerly(&workers->lock);
        }
        if (end_turn(workers, task, result, has_new_kinds)) {
            pthread_mutex_unlock(&workers->lock);
            retire(workers, task);
            pthread_mutex_lock(&workers->lock);
        }
    }
    pthread_mutex_unlock(&workers->lock);

    reader_scratch_free(scratch);
    free(scratch);
    return NULL;
}

pool *pool_start(store *data) {
    pool *workers = must_zalloc(1, sizeof *workers);
    int wanted = workers->core_count = processor_count();

    wanted = wanted < MIN_THREADS ? MIN_THREADS : wanted > MAX_THREADS ? MAX_THREADS : wanted;
    store_expect_writers(data, (unsigned)wanted);
    workers->data = data;
    workers->first_load_left = 1;
    workers->first_load_is_open = true;
    pthread_mutex_init(&workers->lock, NULL);
    clock_cond_init(&workers->has_work);
    clock_cond_init(&workers->is_idle);

    while (workers->thread_count < wanted &&
           thread_start(&workers->threads[workers->thread_count], work, workers))
        workers->thread_count++;
    if (workers->thread_count)
        return workers;
    pool_free(workers);
    return NULL;
}

/* So that a server which is stopped right after its load need not read it all again. */
static void pay_saves(const pool *workers) {
    double deadline_s = clock_monotonic_s() + SAVING_AT_STOP_S;
    reader_scratch scratch = {0};

    for (size_t i = 0; i < workers->unsaved.count && clock_monotonic_s() < deadline_s; i++)
        reader_advance(workers->unsaved.items[i]->file, &scratch);
    reader_scratch_free(&scratch);
}

void pool_stop(pool *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    pthread_cond_broadcast(&workers->has_work);
    pthread_mutex_unlock(&workers->lock);

    while (workers->thread_count)
        pthread_join(workers->threads[--workers->thread_count], NULL);
    pay_saves(workers);
}

void pool_free(pool *workers) {
    for (job *task = workers->head, *next; task; task = next) {
        next = task->next;
        job_free(task);
    }
    list_free(&workers->borrowers);
    list_free(&workers->unsaved);
    pthread_cond_destroy(&workers->has_work);
    pthread_cond_destroy(&workers->is_idle);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

job *pool_add(pool *workers, reader *file) {
    job *task = must_zalloc(1, sizeof *task);

    thread_lock_eagerly(&workers->lock);
    task->file = file;
    task->is_first_load = workers->first_load_is_open;
    workers->first_load_left += task->is_first_load;
    enqueue(workers, task, false);
    pthread_mutex_unlock(&workers->lock);
    return task;
}

/* A few new points go ahead of whole files that are waiting to load. */
static void wake(pool *workers, job *task, bool only_if_stuck) {
    pthread_mutex_lock(&workers->lock);
    if (task->is_stuck || !only_if_stuck) {
        task->is_woken = true;
        if (!task->is_busy)
            enqueue(workers, task, true);
    }
    pthread_mutex_unlock(&workers->lock);
}

void pool_wake(pool *workers, job *task) {
    wake(workers, task, false);
}

void pool_redirect(pool *workers, job *task, const char *path) {
    reader_redirect(task->file, path);
    pool_wake(workers, task);
}

void pool_retry(pool *workers, job *task) {
    wake(workers, task, true);
}

void pool_drop(pool *workers, job *task) {
    pthread_mutex_lock(&workers->lock);
    bool is_idle = !task->is_busy;
    task->is_dropped = true;
    forget_unsaved(workers, task);
    if (task->is_borrower)
        remove_job(&workers->borrowers, task);
    pthread_mutex_unlock(&workers->lock);

    if (is_idle)
        retire(workers, task);
}

void pool_wait_until_idle(pool *workers, double deadline_s) {
    pthread_mutex_lock(&workers->lock);
    while (workers->busy_count && clock_wait_until(&workers->is_idle, &workers->lock, deadline_s))
        continue;
    pthread_mutex_unlock(&workers->lock);
}

void pool_end_first_load(pool *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->first_load_is_open = false;
    count_down_first_load(workers);
    pthread_mutex_unlock(&workers->lock);
}
