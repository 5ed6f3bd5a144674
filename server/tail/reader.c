#include "tail/reader.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cache/bookmark.h"
#include "load/rest.h"
#include "os/files.h"
#include "os/stamp.h"

struct reader {
    const tail_options *options;
    const format *written_in;
    char *path, *run_name;
    char *_Atomic next_path; /* see reader_redirect */
    stamp seen;
    uint64_t declarations_seen;
    bool has_put_off_save;

    /* These four start afresh when the file is replaced. */
    sink into;
    void *state; /* the format's */
    turn_result last;
    bookmark mark;

    /* While a replacement loads, `shown` is not the sink's target, and has these facts. */
    source *shown;
    file_facts *shown_facts;
};

static void start_reading(reader *file, store *data) {
    file->into = sink_start((sink_origin){.data = data,
                                          .path = file->path,
                                          .run_name = file->run_name,
                                          .is_silent = file->options->is_silent});
    file->state = must_zalloc(1, file->written_in->state_size);
    file->mark = (bookmark){0};
    file->has_put_off_save = false;
}

reader *reader_new(store *data, const tail_options *options, const format *written_in,
                   const char *path, const char *run_name, uint64_t size) {
    reader *file = must_zalloc(1, sizeof *file);
    batch nothing = {0};

    file->options = options;
    file->written_in = written_in;
    file->path = must_strdup(path);
    file->run_name = must_strdup(run_name);
    start_reading(file, data);
    file->shown = file->into.target;
    file->into.facts.bytes_total = size;
    store_commit(data, file->shown, &nothing, &file->into.facts);
    store_attach(data, file->shown, run_name, NULL);
    return file;
}

static bool loads_aside(const reader *file) {
    return file->into.target != file->shown;
}

static void stop_reading(reader *file) {
    if (loads_aside(file))
        store_remove(file->into.origin.data, file->into.target);
    sink_free(&file->into);
    format_free_state(file->written_in, file->state);
}

/* What stopped the last turn is remembered, so that it is not logged again. */
static void start_over(reader *file) {
    store *data = file->into.origin.data;

    if (!loads_aside(file)) {
        file->shown_facts = must_alloc(sizeof *file->shown_facts);
        facts_copy(file->shown_facts, &file->into.facts);
    }
    stop_reading(file);
    start_reading(file, data);
    file->last = (turn_result){.error = file->last.error, .damage = file->last.damage};
}

static void forget_shown_facts(reader *file) {
    if (file->shown_facts)
        facts_free(file->shown_facts);
    free(file->shown_facts);
    file->shown_facts = NULL;
}

void reader_free(reader *file) {
    if (!file)
        return;

    store *data = file->into.origin.data;
    stop_reading(file);
    store_remove(data, file->shown);
    forget_shown_facts(file);
    free(atomic_load(&file->next_path));
    free(file->path);
    free(file->run_name);
    free(file);
}

static bool is_stuck(const reader *file) {
    return file->last.error || file->last.damage;
}

/* Why reading stopped short of the end. That is tried again, so the notice may go away. */
static notice stop_notice(const reader *file) {
    damage rest = {file->last.taken, file->seen.size, file->into.facts.times.latest,
                   file->last.damage};

    if (!file->last.error)
        return damage_notice(&rest, file->path);
    return notice_make(NOTICE_UNREADABLE, file->path, rest.start, rest.time,
                       must_format("cannot be read: %s", strerror(file->last.error)));
}

static void commit(reader *file, batch *points) {
    file_facts *facts = &file->into.facts;

    notices_free(&facts->notices);
    damage_report(&file->into.damaged, file->path, &facts->notices);
    if (is_stuck(file))
        *list_add(&facts->notices) = stop_notice(file);
    sink_report(&file->into, &facts->notices);

    facts->bytes_total = file->seen.size;
    facts->bytes_read = file->last.has_more ? file->last.examined : file->seen.size;
    store_commit(file->into.origin.data, file->into.target, points, facts);
}

/* The old points stay, with the reason why their replacement is held up. */
static void explain_delay(const reader *file) {
    batch nothing = {0};
    file_facts facts;

    facts_copy(&facts, file->shown_facts);
    facts.bytes_read = facts.bytes_total;
    *list_add(&facts.notices) = stop_notice(file);
    store_commit(file->into.origin.data, file->shown, &nothing, &facts);
    facts_free(&facts);
}

static void show_replacement(reader *file) {
    store_attach(file->into.origin.data, file->into.target, file->run_name, file->shown);
    file->shown = file->into.target;
    forget_shown_facts(file);
}

static void publish(reader *file, batch *points) {
    commit(file, points);
    if (!loads_aside(file) || file->last.has_more)
        return;

    /* A fresh start would show nothing of a forbidden file. Other errors may pass. */
    if (file->last.error && file->last.error != EACCES) {
        explain_delay(file);
        return;
    }
    show_replacement(file);
}

/* Returns whether it differs from the last in more than progress. A lasting fault is logged once.
 */
static bool note_result(reader *file, turn_result result) {
    bool differs = result.error != file->last.error || result.damage != file->last.damage;

    file->last = result;
    if (differs && is_stuck(file))
        sink_log_notice(&file->into, stop_notice(file));
    return differs;
}

static reader_result fail_to_open(reader *file, batch *points, int error) {
    /* A file that has just gone is no fault: whoever watches its folder will free this reader. */
    if (error == ENOENT || error == ENOTDIR)
        return READER_STUCK;

    if (error == EACCES && file->seen.size) {
        start_over(file);
        file->seen = (stamp){0};
    }
    turn_result failed = {
        .taken = file->last.taken, .examined = file->last.examined, .error = error};
    if (note_result(file, failed))
        publish(file, points);
    return READER_STUCK;
}

static bool was_replaced(const reader *file, int fd, const stamp *now) {
    return file->last.examined &&
           (!identity_equal(now->id, file->seen.id) || now->size < file->seen.size ||
            !landmarks_stand(&file->into.marks, fd));
}

const char *reader_run_name(const reader *file) {
    return file->run_name;
}

const file_facts *reader_facts(const reader *file) {
    return &file->into.facts;
}

bool reader_borrows_kinds(const reader *file) {
    return file->into.borrowed.count > 0;
}

static bool has_borrowed_wrongly(reader *file) {
    if (!reader_borrows_kinds(file))
        return false;

    uint64_t seen = file->declarations_seen;
    file->declarations_seen = store_declarations_revision(file->into.origin.data, file->run_name);
    return file->declarations_seen != seen && !sink_borrowed_kinds_hold(&file->into);
}

static bookmarked_log as_bookmarked(reader *file, int fd, const stamp *now) {
    return (bookmarked_log){file->options->kept, file->written_in, fd, *now, file->into.origin};
}

/* For a file of which nothing has been read yet. */
static void load_from_cache(reader *file, turn *given, const stamp *now) {
    bookmarked_log log = as_bookmarked(file, given->fd, now);
    bool has_shown_nothing = !loads_aside(file);
    reading_state loaded;

    if (!bookmark_load(&file->mark, &log, given->points, &loaded))
        return;

    stop_reading(file);
    file->into = loaded.into;
    file->state = loaded.of_format;
    given->has_changed = loaded.file_size != now->size;
    sink_log_again(&file->into);
    if (has_shown_nothing)
        show_replacement(file);
}

static turn_result take_turn(reader *file, reader_scratch *scratch, int fd, const stamp *now) {
    const format *written_in = file->written_in;
    void *memory = format_scratch_for(&scratch->of_format, written_in);
    double modified_time = stamp_modified_time(now);
    turn given = {.fd = fd,
                  .file_size = now->size,
                  .modified_time = modified_time,
                  .has_changed = !stamp_equal(now, &file->seen),
                  .is_quiet = clock_wall_s() - modified_time > file->options->quiet_after_s,
                  .has_spare_core = scratch->has_spare_core,
                  .into = &file->into,
                  .points = &scratch->points};

    scratch->points.allowance = store_batch_allowance(file->into.origin.data);
    if (was_replaced(file, fd, now) || has_borrowed_wrongly(file)) {
        start_over(file);
        given.has_changed = true;
    }
    if (!file->last.examined)
        load_from_cache(file, &given, now);
    if (now->size > file->last.taken)
        sink_wake(&file->into);

    turn_result result = written_in->read_turn(file->state, memory, &given);
    if (!result.has_healed)
        return result;

    start_over(file);
    given.has_changed = true;
    return written_in->read_turn(file->state, memory, &given);
}

void reader_redirect(reader *file, const char *path) {
    free(atomic_exchange(&file->next_path, must_strdup(path)));
}

static void take_next_path(reader *file) {
    char *old = file->path, *next = atomic_exchange(&file->next_path, NULL);
    if (!next)
        return;

    file->path = next;
    file->seen = (stamp){0};
    start_over(file);
    free(old);
}

/* Returns whether it has put a save off. A server's first answers should not wait for that. */
static bool save_or_put_off(reader *file, int fd) {
    bookmarked_log log = as_bookmarked(file, fd, &file->seen);
    bool ends_load = !file->mark.has_caught_up && !file->last.has_more;

    if (ends_load && !file->options->is_once && !file->has_put_off_save &&
        bookmark_is_due(&file->mark, &log, file->last))
        return file->has_put_off_save = true;

    bookmark_update(&file->mark, &log, &file->into, file->state, file->last);
    if (ends_load && !file->written_in->refers_to_tags && !loads_aside(file))
        sink_rest(&file->into);
    return false;
}

reader_result reader_advance(reader *file, reader_scratch *scratch) {
    take_next_path(file);

    /* A job's record speaks for the runs below it too. */
    if (!name_filter_passes(&file->options->runs, file->run_name) &&
        !file->into.facts.is_job_record)
        return READER_CAUGHT_UP;

    struct stat status;
    int fd = file_open_regular(file->path, &status);
    if (fd < 0)
        return fail_to_open(file, &scratch->points, errno);

    stamp now = stamp_of(&status);
    turn_result result = take_turn(file, scratch, fd, &now);
    file->seen = now;

    const file_facts *published = &file->into.facts;
    bool has_moved = result.has_news || result.taken != file->last.taken ||
                     published->bytes_read != now.size || published->bytes_total != now.size;
    if (note_result(file, result) || has_moved || (loads_aside(file) && !result.error))
        publish(file, &scratch->points);

    bool owes_save = save_or_put_off(file, fd);
    close(fd);

    if (owes_save)
        return READER_OWES_SAVE;
    if (result.has_more)
        return READER_HAS_MORE;
    return is_stuck(file) || result.may_heal ? READER_STUCK : READER_CAUGHT_UP;
}

void reader_scratch_free(reader_scratch *scratch) {
    format_scratch_free(&scratch->of_format);
    batch_free(&scratch->points);
}
