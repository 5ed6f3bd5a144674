#include "tail/reader.h"

#include <errno.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "tail/losses.h"
#include "tail/salvage.h"
#include "tail/stamp.h"

enum {
    READ_AHEAD_BYTES = 128 << 10, /* stays in the processor's cache */
    CHECK_AHEAD_BYTES = 4 << 10,
    TURN_BYTES = 32 << 20, /* about ten milliseconds */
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
    salvage damage;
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
    bool has_more; /* its last turn was over before the file was */
};

reader *reader_new(store *data, const tail_options *options, const char *path, const char *run_name,
                   uint64_t size) {
    reader *file = must_zalloc(1, sizeof *file);
    batch nothing = {0};

    file->data = data;
    file->options = options;
    file->path = must_strdup(path);
    file->run_name = must_strdup(run_name);
    file->read.events = ingest_start(source_new(data, path), &options->tags);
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
    salvage_free(&file->read.damage);
    file->read = (progress){0};
}

static void start_over(reader *file) {
    forget_progress(file);
    file->read.events = ingest_start(source_new(file->data, file->path), &file->options->tags);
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

/* How far the file has been looked at. */
static uint64_t frontier(const progress *read) {
    return read->damage.searched > read->offset ? read->damage.searched : read->offset;
}

static bool landmark_stands(int fd, landmark mark) {
    uint8_t footer[RECORD_FOOTER_BYTES];

    return !mark.end ||
           (pread(fd, footer, sizeof footer, (off_t)(mark.end - sizeof footer)) == sizeof footer &&
            load_u32(footer) == mark.checksum);
}

static bool was_replaced(const reader *file, int fd, const stamp *now) {
    const progress *read = &file->read;

    return frontier(read) &&
           (!identity_equal(now->id, file->seen.id) || now->size < file->seen.size ||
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

/* Notes that the bytes from the offset to `end` are given up. */
static void lose(reader *file, uint64_t end, const char *cause) {
    loss lost = loss_until(file, end, cause);

    if (losses_add(&file->read.losses, lost))
        log_notice(file, loss_notice(&lost, file->path));
}

/* `end` is where the last good record ends, in memory. */
static void pass_records(progress *read, size_t size, const uint8_t *end) {
    read->offset += size;
    read->damage.searched = 0;
    read->last = (landmark){read->offset, load_u32(end - RECORD_FOOTER_BYTES)};
    if (!read->first.end)
        read->first = read->last;
}

static void take_record(reader *file, workbench *bench, const record *found) {
    progress *read = &file->read;
    span framed = record_framed(found);
    arena *memory = &bench->decoder.memory;
    event decoded;

    if (event_decode(&bench->decoder, found->payload, &decoded)) {
        ingest_event(&read->events, &decoded, read->offset, memory, &bench->points);
        routine_learn(&bench->usual, &read->events, framed, &decoded, &bench->points);
    } else {
        lose(file, found->end,
             memory->is_spent ? "a record is intact, but would take too much memory to unpack"
                              : "a record is intact, but holds no TensorBoard event");
    }
    pass_records(read, framed.size, framed.data + framed.size);
}

static void take_usual_records(progress *read, workbench *bench) {
    span ahead = record_peek(&bench->records, read->offset);
    size_t size = routine_follow(&bench->usual, &read->events, ahead, read->offset,
                                 bench->records.crc, &bench->points);

    if (size)
        pass_records(read, size, ahead.data + size);
}

/* Moves on to the next header. Without one, damage stays as an obstacle and is tried again, and an
 * incomplete record waits. With one, that record was torn, and its writer has gone on.
 */
static record_status pass_bad_record(reader *file, workbench *bench, record_status fault,
                                     const record *bad, uint64_t limit, obstacle *stop) {
    progress *read = &file->read;
    const char *cause;
    record_status status =
        salvage_skip(&read->damage, &bench->records, read->offset, bad, limit, &cause);

    if (status == RECORD_OK) {
        lose(file, read->damage.searched, cause);
        read->offset = read->damage.searched;
    } else if (status == RECORD_INCOMPLETE && fault == RECORD_DAMAGED) {
        stop->damage = cause;
    }
    return status;
}

/* Returns whether it stopped only because its turn was over. */
static bool read_records(reader *file, workbench *bench, obstacle *stop) {
    progress *read = &file->read;
    const uint64_t limit = frontier(read) + TURN_BYTES;

    routine_forget(&bench->usual, &read->events);
    while (read->offset < limit &&
           bench->points.held_bytes <
               store_batch_allowance(file->data, read->events.segment_count)) {
        take_usual_records(read, bench);

        record found;
        record_status status = record_read(&bench->records, read->offset, &found);
        if (status == RECORD_OK) {
            take_record(file, bench, &found);
            continue;
        }
        if (status == RECORD_TOO_LARGE) {
            lose(file, found.end, RECORD_TOO_LARGE_CAUSE);
            read->offset = found.end;
            continue;
        }

        if (status == RECORD_DAMAGED || (status == RECORD_INCOMPLETE && found.end))
            status = pass_bad_record(file, bench, status, &found, limit, stop);
        if (status == RECORD_IO_ERROR)
            stop->error = errno;
        if (status != RECORD_OK)
            return !stop->error && frontier(read) >= limit;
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
    ingest_report(events, file->path, notices);
}

static void publish(reader *file, workbench *bench, bool has_more) {
    ingest *events = &file->read.events;

    write_notices(file);
    events->facts.bytes_total = file->seen.size;
    events->facts.bytes_read = has_more ? frontier(&file->read) : file->seen.size;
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
    if (error == EACCES && file->seen.size) {
        start_over(file);
        file->seen = (stamp){0};
    }
    if (note_obstacle(file, (obstacle){.error = error}))
        publish(file, bench, false);
    return READER_STUCK;
}

/* Whether bytes that were given up have become something else. */
static bool has_healed(reader *file, workbench *bench, int fd, const stamp *now) {
    progress *read = &file->read;

    record_reader_open(&bench->records, fd, now->size, CHECK_AHEAD_BYTES);
    return !file->has_more && salvage_finds_change(&read->damage, &bench->records, read->offset);
}

reader_result reader_advance(reader *file, workbench *bench) {
    if (!name_filter_passes(&file->options->runs, file->run_name))
        return READER_CAUGHT_UP;

    struct stat status;
    int fd = record_open_file(file->path, &status);
    if (fd < 0)
        return fail_to_open(file, bench, errno);

    stamp now = stamp_of(&status);
    bool has_changed = !stamp_equal(&now, &file->seen);
    if (has_changed)
        salvage_doubt(&file->read.damage);
    if (was_replaced(file, fd, &now) || has_healed(file, bench, fd, &now)) {
        start_over(file);
        salvage_doubt(&file->read.damage);
    }
    file->seen = now;

    /* Damage at the end may be a large record, so it is tried again only at salvage's pace. */
    if (!has_changed && !file->has_more && file->stopped_by.damage && !file->stopped_by.error &&
        frontier(&file->read) > file->read.offset) {
        close(fd);
        return READER_STUCK;
    }

    obstacle stop = {0};
    uint64_t start = file->read.offset;
    record_reader_open(&bench->records, fd, now.size, READ_AHEAD_BYTES);
    file->has_more = read_records(file, bench, &stop);
    close(fd);

    const file_facts *published = &file->read.events.facts;
    bool is_news = note_obstacle(file, stop) || file->read.offset != start ||
                   file->read.events.target != file->shown || published->bytes_read != now.size ||
                   published->bytes_total != now.size;
    if (is_news)
        publish(file, bench, file->has_more);
    if (file->has_more)
        return READER_HAS_MORE;
    return is_stuck(file) || salvage_has_doubts(&file->read.damage) ? READER_STUCK
                                                                    : READER_CAUGHT_UP;
}

void workbench_free(workbench *bench) {
    record_reader_free(&bench->records);
    event_decoder_free(&bench->decoder);
    routine_free(&bench->usual);
    batch_free(&bench->points);
}
