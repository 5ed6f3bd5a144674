#include "tail/above.h"

#include <dirent.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/table.h"
#include "tail/reader.h"
#include "tail/sighting.h"

enum { LEVELS = 4 };

typedef struct {
    char *path;
    sighting seen;
    reader *file;   /* into the scratch store */
    double told_at; /* the time of the outcome that was last looked at */
    source *shown;  /* NULL unless it names a run under the root */
    bool is_listed;
} outer_record;

typedef struct {
    sighting seen;
    LIST(outer_record) records; /* by path */
} level;

struct above {
    const char *root_path, *run_name;
    char *real_path; /* NULL while the root is not there */
    level levels[LEVELS];

    store *scratch_store; /* made for the first record */
    tail_options reading;
};

above *above_new(const char *root_path, const char *run_name) {
    above *watched = must_zalloc(1, sizeof *watched);

    watched->root_path = root_path;
    watched->run_name = run_name;
    watched->reading.is_silent = true;
    return watched;
}

static void hide(outer_record *record, const tail_context *context) {
    if (record->shown)
        store_remove(context->data, record->shown);
    record->shown = NULL;
}

static void drop_unlisted(level *folder, const tail_context *context) {
    for (size_t i = folder->records.count; i-- > 0;) {
        outer_record *record = &folder->records.items[i];
        if (record->is_listed) {
            record->is_listed = false;
            continue;
        }

        hide(record, context);
        reader_free(record->file);
        free(record->path);
        list_remove(&folder->records, i);
    }
}

static int compare_path(const void *path, const void *item) {
    return strcmp(path, ((const outer_record *)item)->path);
}

static void note_record(level *folder, char *path) {
    size_t index;

    if (list_search(&folder->records, path, compare_path, &index))
        free(path);
    else
        *list_insert(&folder->records, index) = (outer_record){.path = path};
    folder->records.items[index].is_listed = true;
}

/* Anyone could leave a record in a folder such as /tmp. */
static void list_records(level *folder, const tail_context *context, const char *path) {
    struct stat status;
    bool is_trusted = stat(path, &status) == 0 && !(status.st_mode & S_IWOTH);
    stamp now = is_trusted ? stamp_of(&status) : (stamp){0};
    if (!sighting_update(&folder->seen, &now))
        return;

    DIR *listing = is_trusted ? opendir(path) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (format_of_file(entry->d_name) && job_is_record(entry->d_name))
            note_record(folder, path_join(path, entry->d_name));
    }
    if (listing)
        closedir(listing);
    drop_unlisted(folder, context);
}

/* Leaves the runs in and below the subfolder `way`, under the names that they have there. */
static void keep_runs_within(job_ending *ending, const char *way) {
    size_t kept = 0, size = strlen(way);

    for (size_t i = 0; i < ending->runs.count; i++) {
        job_run each = ending->runs.items[i];
        const char *rest = strncmp(each.name, way, size) == 0 ? each.name + size : NULL;
        if (rest && (!*rest || *rest == '/'))
            ending->runs.items[kept++] = (job_run){must_strdup(*rest ? rest + 1 : "."), each.bytes};
        free(each.name);
    }
    ending->runs.count = kept;
    job_ending_sort(ending);
}

static void show(const above *watched, outer_record *record, const tail_context *context,
                 const char *way) {
    const file_facts *read = reader_facts(record->file);
    file_facts facts = {
        .times = read->times, .is_job_record = true, .job = job_ending_copy(&read->job)};

    hide(record, context);
    keep_runs_within(&facts.job, way);
    if (facts.job.runs.count) {
        record->shown = source_new(context->data, record->path);
        store_commit(context->data, record->shown, &(batch){0}, &facts);
        store_attach_outer(context->data, record->shown, watched->run_name);
    }
    record->told_at = read->job.outcome.time;
    facts_free(&facts);
}

static void read_record(above *watched, outer_record *record, const tail_context *context,
                        uint64_t size) {
    enum { MEMORY_BYTES = 1 << 20 }; /* for points that nobody asks for */
    reader_scratch scratch = {0};

    if (!watched->scratch_store)
        watched->scratch_store =
            store_new_within(MEMORY_BYTES, (spill_options){NULL, &context->options->paths});
    if (!record->file)
        record->file = reader_new(watched->scratch_store, &watched->reading,
                                  format_of_file(record->path), record->path, ".", size);
    while (reader_advance(record->file, &scratch) == READER_HAS_MORE)
        continue;
    reader_scratch_free(&scratch);
}

static void check_record(above *watched, outer_record *record, const tail_context *context,
                         const char *way) {
    struct stat status;
    if (stat(record->path, &status) != 0 || !S_ISREG(status.st_mode))
        return;

    stamp now = stamp_of(&status);
    if (context->surveyed) {
        uint64_t *fingerprint = &context->surveyed->fingerprint;
        *fingerprint = hash_bytes(*fingerprint, (span){(const uint8_t *)&now, sizeof now});
    } else if (sighting_update(&record->seen, &now)) {
        read_record(watched, record, context, now.size);
        if (reader_facts(record->file)->job.outcome.time != record->told_at)
            show(watched, record, context, way);
    }
}

static void forget(above *watched, const tail_context *context) {
    for (size_t i = 0; i < LEVELS; i++) {
        drop_unlisted(&watched->levels[i], context);
        list_free(&watched->levels[i].records);
        watched->levels[i].seen = (sighting){0};
    }
    free(watched->real_path);
    watched->real_path = NULL;
}

/* `way` is the root's name in a record there. */
static void poll_level(above *watched, level *folder, const tail_context *context,
                       const char *path) {
    char *way = text_clean(span_of(watched->real_path + strlen(path) + (path[1] != '\0')));

    list_records(folder, context, path);
    for (size_t i = 0; i < folder->records.count; i++)
        check_record(watched, &folder->records.items[i], context, way);
    free(way);
}

void above_poll(above *watched, const tail_context *context) {
    char *path = realpath(watched->root_path, NULL);

    if (!path || !watched->real_path || strcmp(path, watched->real_path) != 0) {
        forget(watched, context);
        watched->real_path = path ? must_strdup(path) : NULL;
    }
    for (size_t i = 0; path && path[1] && i < LEVELS; i++) {
        char *parent = path_parent(path);
        free(path);
        path = parent;
        poll_level(watched, &watched->levels[i], context, path);
    }
    free(path);
}

void above_free(above *watched, const tail_context *context) {
    forget(watched, context);
    store_free(watched->scratch_store);
    free(watched);
}
