#include "tail/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "tail/ingest.h"
#include "tail/losses.h"
#include "tail/stamp.h"

enum {
    READ_AHEAD_BYTES = 128 << 10, /* stays in the processor's cache */
    TURN_BYTES = 32 << 20,        /* some tens of milliseconds */
    MAX_LOOSE_BYTES = 8 << 20,
};

/* A record that was read, by which to tell later whether this is still the same file. A file made
 * anew often gets the inode of the one just deleted.
 */
typedef struct {
    uint64_t end; /* 0 if there is none */
    uint32_t checksum;
} landmark;

/* Why reading stopped short of the end. Unlike a loss, it is tried again, and may go away. */
typedef struct {
    int error;
    const char *damage; /* the cause of damage that has no good record after it */
} obstacle;

/* All that starts afresh when the file is replaced. */
typedef struct {
    ingest events;
    loss_list losses;
    uint64_t offset; /* of the next record */
    landmark first, last;
} progress;

struct reader {
    store *data;
    const tail_options *options;
    char *path, *run_name;
    source *shown; /* differs from the ingest's target while a replacement loads */
    progress read;
    stamp seen;
    obstacle stopped_by;
};

reader *reader_new(store *data, const tail_options *options, const char *path, const char *run_name,
                   uint64_t size) {
    reader *file = must_zalloc(1, sizeof *file);
    batch nothing = {0};

    file->data = data;
    file->options = options;
    file->path = must_strdup(path);
    file->run_name = must_strdup(run_name);
    file->read.events = ingest_start(source_new(path), &options->tags);
    file->shown = file->read.events.target;
    file->read.events.facts.bytes_total = size;
    store_commit(data, file->shown, &nothing, &file->read.events.facts);
    store_attach(data, file->shown, run_name, NULL);
    return file;
}

static void forget_progress(reader *file) {
    if (file->read.events.target != file->shown)
        store_remove(file->data, file->read.events.target);
    ingest_free(&file->read.events);
    losses_free(&file->read.losses);
    file->read = (progress){0};
}

static void start_over(reader *file) {
    forget_progress(file);
    file->read.events = ingest_start(source_new(file->path), &file->options->tags);
}

void reader_free(reader *file) {
    if (!file)
        return;
    forget_progress(file);
    store_remove(file->data, file->shown);
    free(file->path);
    free(file->run_name);
    free(file);
}

static bool landmark_stands(int fd, landmark mark) {
    uint8_t footer[RECORD_FOOTER_BYTES];

    return !mark.end ||
           (pread(fd, footer, sizeof footer, (off_t)(mark.end - sizeof footer)) == sizeof footer &&
            load_u32(footer) == mark.checksum);
}

static bool was_replaced(const reader *file, int fd, const stamp *now) {
    const progress *read = &file->read;

    return read->offset && (!identity_equal(now->id, file->seen.id) || now->size < read->offset ||
                            !landmark_stands(fd, read->first) || !landmark_stands(fd, read->last));
}

static loss loss_until(const reader *file, uint64_t end, const char *cause) {
    return (loss){file->read.offset, end, file->read.events.facts.times.latest, cause};
}

static void log_notice(const reader *file, notice made) {
    if (!file->options->is_silent)
        log_message("%s", made.message);
    notice_free(&made);
}

/* Gives up on the bytes from the offset to `end`. */
static void lose(reader *file, uint64_t end, const char *cause) {
    loss lost = loss_until(file, end, cause);

    if (losses_add(&file->read.losses, lost))
        log_notice(file, loss_notice(&lost, file->path));
    file->read.offset = end;
}

static inline void take_record(reader *file, workbench *bench, const record *found) {
    progress *read = &file->read;
    event decoded;

    read->last = (landmark){found->end, load_u32(found->payload.data + found->payload.size)};
    if (!read->first.end)
        read->first = read->last;

    if (event_decode(&bench->decoder, found->payload, &decoded)) {
        ingest_event(&read->events, &decoded, read->offset, &bench->decoder.memory, &bench->points);
        read->offset = found->end;
    } else {
        lose(file, found->end, "a record is intact, but holds no TensorBoard event");
    }
}

/* Moves on to the next good record. Without one, the damage stays as an obstacle, since a network
 * file system shows zeros that later become data.
 */
static record_status pass_damage(reader *file, workbench *bench, bool searched_before,
                                 obstacle *stop) {
    const char *cause = record_diagnose(&bench->records, file->read.offset);
    uint64_t next = file->read.offset + 1;
    record_status status =
        searched_before ? RECORD_INCOMPLETE : record_resync(&bench->records, &next);

    if (status == RECORD_OK)
        lose(file, next, cause);
    else if (status == RECORD_INCOMPLETE)
        stop->damage = cause;
    return status;
}

/* Returns whether it stopped only because its turn was over. */
static bool read_records(reader *file, workbench *bench, bool unchanged, obstacle *stop) {
    const uint64_t start = file->read.offset;

    while (file->read.offset - start < TURN_BYTES && bench->points.loose_bytes < MAX_LOOSE_BYTES) {
        record found;
        record_status status = record_read(&bench->records, file->read.offset, &found);
        if (status == RECORD_OK) {
            take_record(file, bench, &found);
            continue;
        }

        if (status == RECORD_TOO_LARGE) {
            lose(file, found.end, RECORD_TOO_LARGE_CAUSE);
            continue;
        }
        if (status == RECORD_DAMAGED) {
            bool searched = unchanged && file->stopped_by.damage && file->read.offset == start;
            status = pass_damage(file, bench, searched, stop);
        }
        if (status == RECORD_IO_ERROR)
            stop->error = errno;
        if (status != RECORD_OK)
            return false;
    }
    return true;
}

static notice obstacle_notice(const reader *file) {
    loss rest = loss_until(file, file->seen.size, file->stopped_by.damage);

    if (!file->stopped_by.error)
        return loss_notice(&rest, file->path);
    return notice_make(NOTICE_UNREADABLE, file->path, rest.start, rest.time,
                       must_format("cannot be read: %s", strerror(file->stopped_by.error)));
}

static bool is_stuck(const reader *file) {
    return file->stopped_by.error || file->stopped_by.damage;
}

static void write_notices(reader *file) {
    ingest *events = &file->read.events;
    notice_list *notices = &events->facts.notices;

    notices_free(notices);
    losses_report(&file->read.losses, file->path, notices);
    if (is_stuck(file))
        *list_add(notices) = obstacle_notice(file);
    if (!events->disordered_tag)
        return;

    char *message = must_format("steps repeat or go back, first in \"%s\", from %" PRId64
                                " to %" PRId64 "; every point is kept",
                                events->disordered_tag->text, events->step_before_disorder,
                                events->step_of_disorder);
    *list_add(notices) = notice_make(NOTICE_STEPS, file->path, events->disorder_offset, 0, message);
}

static void publish(reader *file, workbench *bench, bool has_more) {
    ingest *events = &file->read.events;

    write_notices(file);
    events->facts.bytes_total = file->seen.size;
    events->facts.bytes_read = has_more ? file->read.offset : file->seen.size;
    store_commit(file->data, events->target, &bench->points, &events->facts);

    if (!has_more && events->target != file->shown) {
        store_attach(file->data, events->target, file->run_name, file->shown);
        file->shown = events->target;
    }
}

/* Returns whether the obstacle is another than before. A lasting one is logged once. */
static bool note_obstacle(reader *file, obstacle stop) {
    bool differs = stop.error != file->stopped_by.error || stop.damage != file->stopped_by.damage;

    file->stopped_by = stop;
    if (differs && is_stuck(file))
        log_notice(file, obstacle_notice(file));
    return differs;
}

static reader_result fail_to_open(reader *file, workbench *bench, int error) {
    /* A file that has just gone is no fault: whoever watches its folder will free this reader. */
    if (error == ENOENT || error == ENOTDIR)
        return READER_STUCK;

    /* A fresh start would show nothing of a forbidden file. Other errors pass, so keep points. */
    if (error == EACCES && file->read.offset) {
        start_over(file);
        file->seen = (stamp){0};
    }
    if (note_obstacle(file, (obstacle){.error = error}))
        publish(file, bench, false);
    return READER_STUCK;
}

reader_result reader_advance(reader *file, workbench *bench) {
    if (!name_filter_passes(&file->options->runs, file->run_name))
        return READER_CAUGHT_UP;

    struct stat status;
    int fd = record_open_file(file->path, &status);
    if (fd < 0)
        return fail_to_open(file, bench, errno);

    stamp now = stamp_of(&status);
    bool unchanged = stamp_equal(&now, &file->seen);
    if (was_replaced(file, fd, &now)) {
        start_over(file);
        unchanged = false;
    }
    file->seen = now;

    obstacle stop = {0};
    uint64_t start = file->read.offset;
    record_reader_open(&bench->records, fd, now.size, READ_AHEAD_BYTES);
    bool has_more = read_records(file, bench, unchanged, &stop);
    close(fd);

    const file_facts *published = &file->read.events.facts;
    bool is_news = note_obstacle(file, stop) || file->read.offset != start ||
                   file->read.events.target != file->shown || published->bytes_read != now.size ||
                   published->bytes_total != now.size;
    if (is_news)
        publish(file, bench, has_more);
    return has_more ? READER_HAS_MORE : is_stuck(file) ? READER_STUCK : READER_CAUGHT_UP;
}

void workbench_free(workbench *bench) {
    record_reader_free(&bench->records);
    event_decoder_free(&bench->decoder);
    batch_free(&bench->points);
}
