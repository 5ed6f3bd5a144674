#include "job/job_record.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "formats/tfevents/job_texts.h"
#include "os/stamp.h"
#include "query/view.h"

enum {
    MAX_BACKLOG_BYTES = 1 << 20, /* that wait for room on the disk */
    MAX_HELD_GAUGES = 10000,     /* that wait for their steps */
    FILE_CLOCK_TICK_NS = 11000000,
};

static const char OWN_RUN[] = ".";

typedef struct {
    gauge taken;
    int64_t sample_number;
    double time;
} held_gauge;

struct job_record {
    writer *out;
    char *folder;
    double opened;    /* by the wall clock */
    double began;     /* by the file system's clock, which may be a server's */
    bool has_failed;  /* and has said so */
    bool knows_steps; /* which takes the earlier attempts' records */
    int64_t first_step, sample_count;
    LIST(held_gauge) held;
};

static bool flush(job_record *record) {
    bool is_written = writer_flush(record->out);

    if (!is_written && !record->has_failed)
        log_message("cannot write %s: %s", writer_path(record->out), strerror(errno));
    record->has_failed |= !is_written;
    return is_written;
}

static double modified_time(const char *path, double if_unknown) {
    struct stat status;
    if (stat(path, &status) != 0)
        return if_unknown;

    stamp seen = stamp_of(&status);
    return stamp_modified_time(&seen);
}

static void write_beginning(job_record *record) {
    writer_set_moment(record->out, 0, record->opened);
    job_texts_write_beginning(record->out);
}

/* Many trainings begin by clearing their folder. */
static void restore_if_removed(job_record *record) {
    bool is_gone = access(writer_path(record->out), F_OK) != 0 && errno == ENOENT;
    writer *fresh = is_gone ? writer_open_job_record(record->folder) : NULL;
    if (!fresh)
        return;

    writer_close(record->out);
    record->out = fresh;
    write_beginning(record);
}

job_record *job_record_open(const char *folder) {
    writer *out = writer_open_job_record(folder);
    if (!out) {
        log_message("cannot write in %s: %s", folder, strerror(errno));
        return NULL;
    }

    job_record *record = must_zalloc(1, sizeof *record);
    record->out = out;
    record->folder = must_strdup(folder);
    record->opened = clock_wall_s();
    write_beginning(record);
    flush(record);
    record->began = modified_time(writer_path(out), clock_wall_s());

    /* Files are dated by a coarse clock. All that the job writes must get a later date than this.
     */
    nanosleep(&(struct timespec){.tv_nsec = FILE_CLOCK_TICK_NS}, NULL);
    return record;
}

static int64_t step_after_earlier_attempts(store *data) {
    const char *name = OWN_RUN;
    selection own = selection_of_run(&name);
    series_view_list all = view_series(data, &own);
    int64_t next = 0;

    for (size_t i = 0; i < all.count; i++) {
        for (size_t s = 0; s < all.items[i].segment_count; s++) {
            const segment_view *part = &all.items[i].segments[s];
            if (job_is_record(part->path->text) && part->last_step >= next &&
                part->last_step < INT64_MAX / 2)
                next = part->last_step + 1;
        }
    }
    series_views_free(&all);
    return next;
}

static void drop_held(job_record *record) {
    for (size_t i = 0; i < record->held.count; i++)
        free(record->held.items[i].taken.tag);
    list_free(&record->held);
}

static void write_held(job_record *record, store *data) {
    if (!record->knows_steps)
        record->first_step = step_after_earlier_attempts(data);
    record->knows_steps = true;

    for (size_t i = 0; i < record->held.count; i++) {
        const held_gauge *each = &record->held.items[i];
        writer_set_moment(record->out, record->first_step + each->sample_number, each->time);
        if (writer_unflushed_bytes(record->out) < MAX_BACKLOG_BYTES)
            writer_add_scalar(record->out, each->taken.tag,
                              number_from_float((float)each->taken.value));
    }
    drop_held(record);
}

void job_record_add_gauges(job_record *record, store *data, const gauge_list *gauges) {
    double now = clock_wall_s();
    if (!record || !gauges->count)
        return;

    for (size_t i = 0; i < gauges->count && record->held.count < MAX_HELD_GAUGES; i++) {
        gauge copy = {must_strdup(gauges->items[i].tag), gauges->items[i].value};
        *list_add(&record->held) = (held_gauge){copy, record->sample_count, now};
    }
    record->sample_count++;

    if (record->knows_steps || !store_read_status(data).loading) {
        restore_if_removed(record);
        write_held(record, data);
        flush(record);
    }
}

/* A file from a machine with a fast clock may be dated later than this, and yet be old. */
static double latest_possible_time(const job_record *record) {
    const char *path = writer_path(record->out);
    bool is_touched = utimensat(AT_FDCWD, path, NULL, 0) == 0;

    return (is_touched ? modified_time(path, INFINITY) : INFINITY) + CLOCK_TOLERANCE_S;
}

/* When the job last wrote one of the run's logs, or 0 if it wrote none. */
static double written_time(const job_record *record, const log_files *run, double latest) {
    bool counts_whole_seconds = record->began == floor(record->began);
    double written = 0;

    for (size_t i = 0; i < run->paths.count; i++) {
        double time = modified_time(run->paths.items[i]->text, 0);
        if (time <= latest && (counts_whole_seconds ? time >= record->began : time > record->began))
            written = fmax(written, time);
    }
    return written;
}

/* Leaves the outcome to the caller. */
static job_ending find_runs(const job_record *record, store *data) {
    log_files_list all = view_log_files(data);
    double latest = latest_possible_time(record), last_time = 0;
    job_ending found = {0};
    uint64_t own_bytes = 0;

    for (size_t i = 0; i < all.count; i++) {
        const log_files *run = &all.items[i];
        own_bytes = strcmp(run->name->text, OWN_RUN) == 0 ? run->bytes : own_bytes;

        double time = written_time(record, run, latest);
        if (time > 0)
            *list_add(&found.runs) = (job_run){must_strdup(run->name->text), run->bytes};
        if (time > 0 && time >= last_time) {
            free(found.last);
            found.last = must_strdup(run->name->text);
            last_time = time;
        }
    }
    log_files_free(&all);

    found.wrote_nothing = !found.runs.count;
    if (found.wrote_nothing)
        *list_add(&found.runs) = (job_run){must_strdup(OWN_RUN), own_bytes};
    return found;
}

bool job_record_end(job_record *record, store *data, const outcome *ending) {
    if (!record)
        return false;

    restore_if_removed(record);
    job_ending whole = find_runs(record, data);
    whole.outcome = outcome_copy(ending);
    write_held(record, data);
    writer_set_moment(record->out, record->first_step + record->sample_count,
                      time_is_known(ending->time) ? ending->time : clock_wall_s());
    job_texts_write_ending(record->out, &whole);
    job_ending_free(&whole);
    return flush(record);
}

label_list job_record_written_runs(const job_record *record, store *data) {
    label_list names = {0};
    if (!record)
        return names;

    job_ending found = find_runs(record, data);
    for (size_t i = 0; i < found.runs.count && !found.wrote_nothing; i++)
        *list_add(&names) = label_new(found.runs.items[i].name);
    job_ending_free(&found);
    return names;
}

void job_record_close(job_record *record) {
    if (!record)
        return;

    if (!writer_close(record->out) && !record->has_failed)
        log_message("cannot finish the job's record: %s", strerror(errno));
    drop_held(record);
    free(record->folder);
    free(record);
}
