/* Every point of every run. Readers of files write to it here; queries read it through
 * query/view.h.
 *
 * All functions are thread-safe, but each source belongs to one thread at a time. The store's lock
 * is held briefly, and the only one taken under it is the budget's.
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/label.h"
#include "sample/kind.h"
#include "store/budget.h"
#include "store/facts.h"

typedef struct store store;
typedef struct source source;
typedef struct segment segment;
typedef struct batch batch;

typedef struct {
    bool loading;
    uint64_t runs, series, points, bytes_read, bytes_total, revision;
} store_status;

typedef LIST(label *) label_list;

/* A new store is loading. It keeps within about `memory_bytes`, or has no limit. */
store *store_new_within(uint64_t memory_bytes, spill_options overflow);
store *store_new(void);

/* Every source must have been removed, and every view freed. Accepts NULL. */
void store_free(store *data);

/* A source stands for one log file. No query sees it until it is attached. */
source *source_new(store *data, const char *path);

/* Shows a source under a run. If `replaced` is not NULL, it is removed in the same instant. */
void store_attach(store *data, source *file, const char *run_name, source *replaced);

/* For the facts of a job's record that lies above all that is read, and so makes no run. Its runs
 * must be named relative to `folder`, which is named as a run in it would be. No commit may follow.
 */
void store_attach_outer(store *data, source *record, const char *folder);

/* Adds a batch of one source's points, and empties the batch. `facts` replace the earlier ones. */
void store_commit(store *data, source *file, batch *points, const file_facts *facts);

/* What to set a batch's `allowance` to. */
size_t store_batch_allowance(const store *data);

/* Says how many threads will fill batches, before any does. */
void store_expect_writers(store *data, unsigned count);

/* Frees a source, attached or not, with its points. A run goes with its last source. */
void store_remove(store *data, source *file);

void store_finish_loading(store *data);

/* The kind that a file of the run has declared for a tag, or KIND_UNKNOWN. */
sample_kind store_declared_kind(store *data, const char *run_name, label *tag);

/* Moves on whenever an answer of store_declared_kind for the run may have changed. */
uint64_t store_declarations_revision(store *data, const char *run_name);

/* Makes a revision in which no run changes, so that store_wait_change returns. */
void store_wake_waiters(store *data);

/* Ends every wait, now and from now on, so that the server can stop. */
void store_close(store *data);

store_status store_read_status(store *data);
budget_usage store_read_usage(store *data);

/* Returns false if the store was closed first, or if the time, which may be infinite, ran out. */
bool store_wait_loaded(store *data, double timeout_s);

/* Sleeps, but no longer than the store stays open. */
void store_wait_closed(store *data, double timeout_s);

typedef enum { WAIT_CHANGED, WAIT_TIMED_OUT, WAIT_CLOSED } wait_result;

/* Waits for a revision after `*revision`, which is 0 at first. Then moves `*revision` on, and adds
 * the runs that changed, appeared or went in between to `changed`.
 */
wait_result store_wait_change(store *data, uint64_t *revision, double timeout_s,
                              label_list *changed);

void labels_free(label_list *names);

#endif
