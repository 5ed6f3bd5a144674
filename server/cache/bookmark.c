#include "cache/bookmark.h"

#include <unistd.h>

#include "base/memory.h"
#include "base/path.h"
#include "cache/build.h"
#include "cache/shelf.h"

enum {
    MIN_SAVED_BYTES = 256 << 10, /* less is read as quickly as an entry is opened */
    LONG_LOAD_BYTES = 1 << 30,

    /* Each save writes a whole index and every open chunk. It waits until so many times as much of
     * the log is unsaved, and the next start reads that rest again. Only the end of a load saves
     * readily, so following a training adds little to what the disk must take.
     */
    LOAD_FACTOR = 2,
    FOLLOW_FACTOR = 16,

    BYTES_PER_SEGMENT = 128, /* of the saved state, about */
};

static bool applies_to(const bookmarked_log *log) {
    return log->kept && (log->now.size >= MIN_SAVED_BYTES || cache_is_eager(log->kept));
}

/* All but the log's bytes that what is saved depends on. Other builds have entries of their own. */
static uint64_t key_of(const bookmarked_log *log) {
    const char *path = log->origin.path;
    char *resolved = realpath(path, NULL);
    uint64_t key = hash_bytes(geteuid(), span_of(BUILD_CHECKSUM));

    key = hash_mix(hash_mix(key, sizeof(void *)), sizeof(entry_row));
    key = hash_bytes(key, span_of(resolved ? resolved : path));
    key = hash_bytes(key, span_of(path_last_name(path)));
    if (log->written_in->hash_circumstances)
        key = hash_mix(key, log->written_in->hash_circumstances(path));
    free(resolved);
    return key | 1;
}

static entry_subject subject_of(bookmark *mark, const bookmarked_log *log) {
    mark->key = mark->key ? mark->key : key_of(log);
    return (entry_subject){log->kept, mark->key, log->fd, log->now};
}

/* Returns whether it has worked. The points are committed either way. */
static bool restore(const bookmarked_log *log, span state, const placed_chunk_list *chunks,
                    batch *points, reading_state *loaded) {
    archive kept = {.in = state};
    sink *into = &loaded->into;

    archive_value(&kept, &loaded->file_size);
    log->written_in->archive_state(loaded->of_format, into, &kept);
    sink_archive(into, &kept, chunks, points);
    store_commit(log->origin.data, into->target, points,
                 kept.has_failed ? &(file_facts){0} : &into->facts);
    return !kept.has_failed && landmarks_stand(&into->marks, log->fd) &&
           sink_borrowed_kinds_hold(into);
}

static bool load_entry(entry *opened, const entry_subject *subject, const bookmarked_log *log,
                       batch *points, reading_state *loaded) {
    placed_chunk_list chunks = {0};

    *loaded =
        (reading_state){sink_start(log->origin), must_zalloc(1, log->written_in->state_size), 0};
    loaded->into.facts.bytes_read = opened->header.taken;
    loaded->into.facts.bytes_total = log->now.size;

    bool is_loaded = shelf_make_chunks(opened, subject, log->written_in, &loaded->into, &chunks) &&
                     restore(log, opened->state, &chunks, points, loaded);
    placed_chunks_release(&chunks);
    if (!is_loaded) {
        store_remove(log->origin.data, loaded->into.target);
        sink_free(&loaded->into);
        format_free_state(log->written_in, loaded->of_format);
    }
    return is_loaded;
}

bool bookmark_load(bookmark *mark, const bookmarked_log *log, batch *points,
                   reading_state *loaded) {
    if (!applies_to(log) || !cache_is_usable(log->kept))
        return false;

    entry_subject subject = subject_of(mark, log);
    entry opened;
    if (!entry_open(&opened, &subject))
        return false;

    entry_touch(&opened, &subject);
    bool is_loaded = load_entry(&opened, &subject, log, points, loaded);
    mark->saved_to = is_loaded ? opened.header.taken : 0;
    entry_close(&opened);
    return is_loaded;
}

static uint64_t overhead_of(const sink *from, const placed_chunk_list *chunks) {
    uint64_t bytes = (uint64_t)from->segment_count * BYTES_PER_SEGMENT;

    for (size_t i = 0; i < chunks->count; i++) {
        const chunk *each = chunks->items[i].points;
        bytes += sizeof(entry_row) + (chunk_count(each) < CHUNK_POINTS ? chunk_size(each) : 0);
    }
    return bytes;
}

/* The counterpart of `restore`. */
static void save(const entry_subject *subject, const format *written_in, sink *from,
                 void *of_format, uint64_t taken, const placed_chunk_list *chunks) {
    buffer state = FALLIBLE_BUFFER;
    archive kept = {.out = &state};
    uint64_t file_size = subject->now.size;

    archive_value(&kept, &file_size);
    written_in->archive_state(of_format, from, &kept);
    sink_archive(from, &kept, NULL, NULL);
    if (!kept.has_failed && !state.has_failed)
        entry_save(subject, taken, chunks, buffer_span(&state));
    buffer_free(&state);
}

static bool is_due(const bookmark *mark, const bookmarked_log *log, turn_result result) {
    bool is_at_end = !result.has_more || log->now.size - result.examined < MIN_SAVED_BYTES;
    uint64_t factor = is_at_end && !mark->has_caught_up ? LOAD_FACTOR : FOLLOW_FACTOR;
    uint64_t unsaved = result.taken - mark->saved_to;

    if (cache_is_eager(log->kept))
        return unsaved > 0;
    return unsaved >= (is_at_end ? MIN_SAVED_BYTES : LONG_LOAD_BYTES) &&
           unsaved >= factor * mark->overhead;
}

bool bookmark_is_due(const bookmark *mark, const bookmarked_log *log, turn_result result) {
    return !result.error && applies_to(log) && is_due(mark, log, result) &&
           cache_is_writable(log->kept);
}

void bookmark_update(bookmark *mark, const bookmarked_log *log, sink *into, void *of_format,
                     turn_result result) {
    if (bookmark_is_due(mark, log, result)) {
        placed_chunk_list chunks = sink_list_chunks(into);
        mark->overhead = overhead_of(into, &chunks);
        if (is_due(mark, log, result)) {
            entry_subject subject = subject_of(mark, log);
            save(&subject, log->written_in, into, of_format, result.taken, &chunks);
            mark->saved_to = result.taken;
        }
        list_free(&chunks);
    }
    mark->has_caught_up |= !result.has_more;
}
