#include "store/jobs.h"

#include "base/memory.h"
#include "base/path.h"

/* A run's logs, and the records that have been weighed for it so far. */
typedef struct {
    const run *owner;
    uint64_t bytes;
    double written;      /* the time of its latest event */
    double newest_begin; /* of any job in or above its folder */
    const source *ended, *going;
} search;

static double begin_of(const source *record) {
    return record->facts.times.first;
}

static const char *folder_of(const source *record) {
    return record->run ? record->run->name->text : record->folder_below->text;
}

/* The start that the names of the runs below a folder share. The caller frees it. */
static char *prefix_of(const char *folder) {
    return path_join(folder, "");
}

/* The run's name as a record in the folder has it, or NULL if it lies elsewhere. */
static const char *name_within(const run *owner, const char *folder) {
    const char *name = owner->name->text;
    char *prefix = prefix_of(folder);
    size_t size = strlen(prefix);
    bool is_below = strncmp(name, prefix, size) == 0;

    free(prefix);
    return strcmp(name, folder) == 0 ? "." : is_below ? name + size : NULL;
}

static double latest_event_time(const run *owner) {
    double time = 0;

    for (size_t i = 0; i < owner->sources.count; i++)
        time = fmax(time, owner->sources.items[i]->facts.times.latest);
    return time;
}

/* Sizes survive a copy, and need no clock. Where they differ, a writer may have outlived the job by
 * a moment.
 */
static bool still_stands(const search *found, const source *record, const job_run *named) {
    const job_ending *ending = &record->facts.job;
    bool has_successor = found->newest_begin > ending->outcome.time;

    if (ending->wrote_nothing && has_successor)
        return false;
    return named->bytes == found->bytes || (!has_successor && found->written >= begin_of(record) &&
                                            outcome_stands_after(&ending->outcome, found->written));
}

static void keep_later(const source **kept, const source *record) {
    int order = *kept ? COMPARE(begin_of(record), begin_of(*kept)) : 1;

    if (order > 0 || (!order && strcmp(record->path->text, (*kept)->path->text) > 0))
        *kept = record;
}

static void weigh(search *found, const source *record) {
    const job_ending *ending = &record->facts.job;
    const job_run *named = job_ending_find(ending, name_within(found->owner, folder_of(record)));
    bool is_own_and_empty = record->run == found->owner && !found->owner->sources.count;

    if (named && still_stands(found, record, named))
        keep_later(&found->ended, record);
    if (!ending->outcome.kind && (found->written >= begin_of(record) || is_own_and_empty))
        keep_later(&found->going, record);
}

static void add_records_of(source_list *records, const run *folder) {
    for (size_t i = 0; folder && i < folder->records.count; i++)
        *list_add(records) = folder->records.items[i];
}

/* With --logdir_spec, the run in the folder NAME is called "NAME/.". */
static source_list records_over(const store *data, const run *owner) {
    source_list records = {0};
    char *folder = must_format("%s/.", owner->name->text);

    add_records_of(&records, owner);
    for (size_t end = strlen(owner->name->text); end-- > 0;) {
        if (folder[end] != '/')
            continue;
        memcpy(folder + end, "/.", sizeof "/.");
        add_records_of(&records, store_find_run(data, folder));
        folder[end] = '\0';
        add_records_of(&records, store_find_run(data, folder));
    }
    add_records_of(&records, store_find_run(data, "."));
    free(folder);

    for (size_t i = 0; i < data->outer_records.count; i++) {
        if (name_within(owner, folder_of(data->outer_records.items[i])))
            *list_add(&records) = data->outer_records.items[i];
    }
    return records;
}

static bool names_trial(const source *record, const run *owner) {
    for (const run *member = owner->first_member; member; member = member->next_member) {
        const char *name = name_within(member, folder_of(record));
        if (name && job_ending_find(&record->facts.job, name))
            return true;
    }
    return false;
}

/* A trial has one outcome: that of its last attempt, even if that wrote only some of its runs. */
static const source *last_attempt(const source *ended, const run *owner) {
    const source *last = ended;

    for (size_t i = 0; ended && ended->run && i < ended->run->records.count; i++) {
        const source *other = ended->run->records.items[i];
        if (begin_of(other) > ended->facts.job.outcome.time && names_trial(other, owner))
            keep_later(&last, other);
    }
    return last;
}

static search search_records(const store *data, const run *owner) {
    search found = {.owner = owner};
    if (!data->record_count)
        return found;

    source_list records = records_over(data, owner);
    found.written = latest_event_time(owner);
    for (size_t i = 0; i < owner->sources.count; i++)
        found.bytes += owner->sources.items[i]->facts.bytes_total;
    for (size_t i = 0; i < records.count; i++)
        found.newest_begin = fmax(found.newest_begin, begin_of(records.items[i]));
    for (size_t i = 0; i < records.count; i++)
        weigh(&found, records.items[i]);
    list_free(&records);
    found.ended = last_attempt(found.ended, owner);
    return found;
}

const source *jobs_find_ending(const store *data, const run *owner) {
    return search_records(data, owner).ended;
}

const source *jobs_find_cover(const store *data, const run *owner) {
    search found = search_records(data, owner);
    const source *record = found.ended ? found.ended : found.going;

    return record && record->run ? record : NULL;
}

bool jobs_went_on_to_other_trial(const store *data, const source *record, const run *owner) {
    const job_ending *ending = &record->facts.job;
    if (!ending->last)
        return false;

    char *prefix = record->run ? prefix_of(folder_of(record)) : NULL;
    char *name = prefix ? must_format("%s%s", prefix, ending->last) : NULL;
    const run *last =
        !name || strcmp(ending->last, ".") == 0 ? record->run : store_find_run(data, name);

    free(name);
    free(prefix);
    return last && last->first_member != owner->first_member;
}

bool jobs_has_successor(const source *record) {
    const source_list *others = &record->run->records;
    const outcome *ending = &record->facts.job.outcome;

    for (size_t i = 0; ending->kind && i < others->count; i++) {
        if (begin_of(others->items[i]) > ending->time)
            return true;
    }
    return false;
}

static int compare_prefix_to_run(const void *prefix, const void *item) {
    return strcmp(prefix, (*(run *const *)item)->name->text);
}

void jobs_touch_runs(const store *data, const source *record, bool is_news, uint64_t revision) {
    char *prefix = prefix_of(folder_of(record));
    run *own = store_find_run(data, folder_of(record));
    size_t index, size = strlen(prefix);

    if (own)
        own->revision = revision;
    list_search(&data->runs, prefix, compare_prefix_to_run, &index);
    for (; index < data->runs.count; index++) {
        run *each = data->runs.items[index];
        if (strncmp(each->name->text, prefix, size) != 0)
            break;
        if (is_news || latest_event_time(each) >= begin_of(record))
            each->revision = revision;
    }
    free(prefix);
}
