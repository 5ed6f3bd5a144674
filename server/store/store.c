#include "store/store.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "store/growth.h"
#include "store/jobs.h"
#include "store/series.h"

/* What stays in memory for each of these, here and in their reader, with the allocator's share. The
 * figures are measured on 64 bits, with names of usual length.
 */
enum { SOURCE_BYTES = 2000, SEGMENT_BYTES = 552, CHUNK_BYTES = sizeof(chunk) + 48 };

/* Together the batches get at most five eighths of the budget. */
enum { MAX_BATCH_BYTES = 10 << 20 };

store *store_new_within(uint64_t memory_bytes, spill_options overflow) {
    store *data = must_zalloc(1, sizeof *data);

    data->memory = budget_new(memory_bytes, overflow);
    data->writer_count = 1;
    data->origin = (uint64_t)fmax(clock_wall_s() * 1e6, 0);
    pthread_mutex_init(&data->lock, NULL);
    clock_cond_init(&data->changed);
    clock_cond_init(&data->settled);
    data->status = (store_status){.loading = true, .revision = 1};
    return data;
}

store *store_new(void) {
    return store_new_within(UINT64_MAX, (spill_options){0});
}

void store_free(store *data) {
    if (!data)
        return;

    for (size_t i = 0; i < REMEMBERED_REMOVALS; i++)
        label_release(data->removals[i].run_name);
    list_free(&data->runs);
    list_free(&data->outer_records);
    budget_free(data->memory);
    pthread_cond_destroy(&data->changed);
    pthread_cond_destroy(&data->settled);
    pthread_mutex_destroy(&data->lock);
    free(data);
}

source *source_new(store *data, const char *path) {
    source *file = must_zalloc(1, sizeof *file);

    file->path = label_new(path);
    file->memory = data->memory;
    return file;
}

static void source_free(source *file) {
    if (!file)
        return;

    for (size_t i = 0; i < file->segments.count; i++) {
        segment *part = file->segments.items[i];
        for (size_t c = 0; c < part->chunks.count; c++)
            chunk_release(part->chunks.items[c]);
        list_free(&part->chunks);
        list_free(&part->stands.replaced);
        label_release(part->tag);
        label_release(part->detail);
        free(part);
    }
    list_free(&file->segments);
    facts_free(&file->facts);
    label_release(file->path);
    label_release(file->folder_below);
    free(file);
}

/* The functions from here to store_attach expect the lock to be held. */

static uint64_t next_revision(store *data) {
    pthread_cond_broadcast(&data->changed);
    return ++data->status.revision;
}

static int compare_run_name(const void *name, const void *item) {
    return strcmp(name, (*(run *const *)item)->name->text);
}

static run *find_or_add_run(store *data, const char *name) {
    size_t index;

    if (!list_search(&data->runs, name, compare_run_name, &index)) {
        run *added = must_zalloc(1, sizeof *added);
        added->name = label_new(name);
        *list_insert(&data->runs, index) = added;
        data->status.runs++;
    }
    return data->runs.items[index];
}

static void remove_run(store *data, run *empty) {
    size_t index;

    list_search(&data->runs, empty->name->text, compare_run_name, &index);
    list_remove(&data->runs, index);
    data->status.runs--;

    removal *slot = &data->removals[data->removal_count++ % REMEMBERED_REMOVALS];
    label_release(slot->run_name);
    *slot = (removal){empty->name, empty->revision};

    list_free(&empty->sources);
    list_free(&empty->records);
    list_free(&empty->series);
    list_free(&empty->restarts);
    list_free(&empty->notable);
    label_release(empty->trial);
    free(empty);
}

static void add_to_totals(store *data, const source *file) {
    data->source_count++;
    data->segment_count += file->segments.count;
    data->status.points += file->points;
    data->status.bytes_read += file->facts.bytes_read;
    data->status.bytes_total += file->facts.bytes_total;
}

static void take_from_totals(store *data, const source *file) {
    data->source_count--;
    data->segment_count -= file->segments.count;
    data->status.points -= file->points;
    data->status.bytes_read -= file->facts.bytes_read;
    data->status.bytes_total -= file->facts.bytes_total;
}

static void link_segments(store *data, source *file, size_t first) {
    data->status.series -= file->run->series.count;
    if (series_link(file, first))
        file->run->declarations_revision = next_revision(data);
    data->status.series += file->run->series.count;
}

static source_list *list_for(store *data, const source *file) {
    if (!file->run)
        return &data->outer_records;
    return file->facts.is_job_record ? &file->run->records : &file->run->sources;
}

static void enlist(store *data, source *file) {
    *list_add(list_for(data, file)) = file;
    data->record_count += file->facts.is_job_record;
    if (file->facts.is_job_record)
        jobs_touch_runs(data, file, true, next_revision(data));
}

static void delist(store *data, const source *file) {
    source_list *files = list_for(data, file);
    size_t index = 0;

    while (files->items[index] != file)
        index++;
    list_remove(files, index);
    data->record_count -= file->facts.is_job_record;
    if (file->facts.is_job_record)
        jobs_touch_runs(data, file, true, next_revision(data));
}

static void detach(store *data, source *file) {
    run *owner = file ? file->run : NULL;
    if (file && file->folder_below)
        delist(data, file);
    if (!owner)
        return;

    data->are_trials_settled = owner->is_settled = false;
    take_from_totals(data, file);
    data->status.series -= owner->series.count;
    if (series_unlink(file))
        owner->declarations_revision = next_revision(data);
    data->status.series += owner->series.count;
    delist(data, file);

    owner->revision = next_revision(data);
    if (!owner->sources.count && !owner->records.count)
        remove_run(data, owner);
}

void store_attach(store *data, source *file, const char *run_name, source *replaced) {
    thread_lock_eagerly(&data->lock);
    file->run = find_or_add_run(data, run_name);
    enlist(data, file);
    data->are_trials_settled = file->run->is_settled = false;
    link_segments(data, file, 0);
    add_to_totals(data, file);
    file->run->revision = next_revision(data);
    detach(data, replaced);
    pthread_mutex_unlock(&data->lock);

    source_free(replaced);
}

void store_attach_outer(store *data, source *record, const char *folder) {
    pthread_mutex_lock(&data->lock);
    record->folder_below = label_new(folder);
    enlist(data, record);
    pthread_mutex_unlock(&data->lock);
}

static bool has_job_news(const file_facts *fresh, const file_facts *stale) {
    return fresh->times.first != stale->times.first || fresh->job.outcome.kind ||
           stale->job.outcome.kind;
}

void store_commit(store *data, source *file, batch *points, const file_facts *facts) {
    file_facts fresh, stale;

    facts_copy(&fresh, facts);

    /* No other thread knows of it yet, and thousands of files begin so. */
    if (!file->run && !file->folder_below && !points->drafts.count) {
        facts_free(&file->facts);
        file->facts = fresh;
        return;
    }
    batch_seal(points);

    /* The next batches will probably be like this one, so the budget leaves room for them. */
    uint64_t batch_bytes = (uint64_t)points->held_bytes * data->writer_count;

    thread_lock_eagerly(&data->lock);
    size_t old_segments = file->segments.count;
    size_t old_nonfinite = file->nonfinite_segment_count;
    bool had_many_steps = file->has_many_steps;
    former_end_list ends = growth_begin(file, points);
    if (file->run)
        take_from_totals(data, file);
    batch_publish(points, file);
    stale = file->facts;
    file->facts = fresh;

    /* These are all that trials_settle goes by. */
    if (file->segments.count != old_segments || file->has_many_steps != had_many_steps ||
        file->nonfinite_segment_count != old_nonfinite ||
        !hparams_equal(&fresh.hparams, &stale.hparams))
        data->are_trials_settled = false;
    if (file->run) {
        link_segments(data, file, old_segments);
        add_to_totals(data, file);
        file->run->revision = next_revision(data);
    }
    growth_finish(file, &ends, &stale);
    if (file->run && fresh.is_job_record)
        jobs_touch_runs(data, file, has_job_news(&fresh, &stale), data->status.revision);
    uint64_t index_bytes =
        (uint64_t)data->source_count * SOURCE_BYTES + (uint64_t)data->segment_count * SEGMENT_BYTES;
    pthread_mutex_unlock(&data->lock);

    facts_free(&stale);
    budget_enforce(data->memory,
                   batch_bytes + index_bytes + store_read_usage(data).parcel_count * CHUNK_BYTES);
}

size_t store_batch_allowance(const store *data) {
    uint64_t share = budget_limit(data->memory) / 8 * 5 / data->writer_count;
    return share < MAX_BATCH_BYTES ? (size_t)share : MAX_BATCH_BYTES;
}

void store_expect_writers(store *data, unsigned count) {
    data->writer_count = count;
}

void store_remove(store *data, source *file) {
    pthread_mutex_lock(&data->lock);
    detach(data, file);
    pthread_mutex_unlock(&data->lock);

    source_free(file);
}

void store_finish_loading(store *data) {
    pthread_mutex_lock(&data->lock);
    for (size_t i = 0; i < data->runs.count; i++) {
        run *each = data->runs.items[i];
        each->was_in_first_load = true;
        for (size_t s = 0; s < each->sources.count; s++)
            each->first_load_time =
                fmax(each->first_load_time, each->sources.items[s]->facts.times.latest);
    }
    data->status.loading = false;
    pthread_cond_broadcast(&data->settled);
    next_revision(data);
    pthread_mutex_unlock(&data->lock);
}

run *store_find_run(const store *data, const char *name) {
    size_t index;
    return list_search(&data->runs, name, compare_run_name, &index) ? data->runs.items[index]
                                                                    : NULL;
}

sample_kind store_declared_kind(store *data, const char *run_name, label *tag) {
    pthread_mutex_lock(&data->lock);
    const run *owner = store_find_run(data, run_name);
    sample_kind kind = owner ? series_declared_kind(owner, tag) : KIND_UNKNOWN;
    pthread_mutex_unlock(&data->lock);
    return kind;
}

uint64_t store_declarations_revision(store *data, const char *run_name) {
    thread_lock_eagerly(&data->lock);
    const run *owner = store_find_run(data, run_name);
    uint64_t revision = owner ? owner->declarations_revision : 0;
    pthread_mutex_unlock(&data->lock);
    return revision;
}

void store_wake_waiters(store *data) {
    pthread_mutex_lock(&data->lock);
    next_revision(data);
    pthread_mutex_unlock(&data->lock);
}

void store_close(store *data) {
    pthread_mutex_lock(&data->lock);
    data->closed = true;
    pthread_cond_broadcast(&data->settled);
    pthread_cond_broadcast(&data->changed);
    pthread_mutex_unlock(&data->lock);
}

store_status store_read_status(store *data) {
    pthread_mutex_lock(&data->lock);
    store_status status = data->status;
    pthread_mutex_unlock(&data->lock);
    return status;
}

budget_usage store_read_usage(store *data) {
    return budget_read_usage(data->memory);
}

bool store_wait_loaded(store *data, double timeout_s) {
    double deadline_s = clock_monotonic_s() + timeout_s;

    pthread_mutex_lock(&data->lock);
    while (data->status.loading && !data->closed &&
           clock_wait_until(&data->settled, &data->lock, deadline_s))
        continue;
    bool loaded = !data->status.loading;
    pthread_mutex_unlock(&data->lock);
    return loaded;
}

void store_wait_closed(store *data, double timeout_s) {
    double deadline_s = clock_monotonic_s() + timeout_s;

    pthread_mutex_lock(&data->lock);
    while (!data->closed && clock_wait_until(&data->settled, &data->lock, deadline_s))
        continue;
    pthread_mutex_unlock(&data->lock);
}

static void list_changes(const store *data, uint64_t since, label_list *changed) {
    for (size_t i = 0; i < data->runs.count; i++) {
        if (data->runs.items[i]->revision > since)
            *list_add(changed) = label_retain(data->runs.items[i]->name);
    }

    /* A newcomer is told how things stand, and nothing of what came before it. */
    size_t first = data->removal_count, index;
    while (since && first && data->removal_count - first < REMEMBERED_REMOVALS &&
           data->removals[(first - 1) % REMEMBERED_REMOVALS].revision > since)
        first--;

    for (size_t i = first; i < data->removal_count; i++) {
        label *name = data->removals[i % REMEMBERED_REMOVALS].run_name;
        if (!list_search(&data->runs, name->text, compare_run_name, &index))
            *list_add(changed) = label_retain(name);
    }
}

wait_result store_wait_change(store *data, uint64_t *revision, double timeout_s,
                              label_list *changed) {
    double deadline_s = clock_monotonic_s() + timeout_s;
    wait_result result = WAIT_CHANGED;

    pthread_mutex_lock(&data->lock);
    while (data->status.revision == *revision && !data->closed && result == WAIT_CHANGED) {
        if (!clock_wait_until(&data->changed, &data->lock, deadline_s))
            result = WAIT_TIMED_OUT;
    }
    if (data->closed)
        result = WAIT_CLOSED;
    if (result == WAIT_CHANGED) {
        list_changes(data, *revision, changed);
        *revision = data->status.revision;
    }
    pthread_mutex_unlock(&data->lock);
    return result;
}

void labels_free(label_list *names) {
    for (size_t i = 0; i < names->count; i++)
        label_release(names->items[i]);
    list_free(names);
}
