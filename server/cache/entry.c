#include "cache/entry.h"

#include <unistd.h>

#include "base/descriptor.h"
#include "base/memory.h"
#include "os/files.h"
#include "os/processor.h"

enum {
    END_BYTES = 4096,
    WRITE_BYTES = 256 << 10,

    /* An entry is written anew once old indexes and chunks take this much more than what is used.
     */
    MAX_EXTRA_WASTE_BYTES = 256 << 10,
};

static uint32_t checksum_of_header(const entry_header *header) {
    return processor_crc32c()(header, offsetof(entry_header, checksum));
}

/* Of the first and the last bytes before `taken`. It is 0 if they cannot be read. */
static uint64_t hash_ends(int fd, uint64_t taken) {
    uint8_t ends[2 * END_BYTES];
    size_t size = taken < END_BYTES ? (size_t)taken : END_BYTES;

    if (!descriptor_read_at(fd, ends, size, 0) ||
        !descriptor_read_at(fd, ends + size, size, taken - size))
        return 0;
    return hash_bytes(0, (span){ends, 2 * size}) | 1;
}

/* A device's number may differ after a reboot, so it plays no part. */
static bool is_unchanged(stamp then, stamp now) {
    then.id.device = now.id.device;
    return stamp_equal(&then, &now);
}

static bool is_of_log(const entry_header *header, const entry_subject *log) {
    bool may_be_longer =
        header->seen.id.inode == log->now.id.inode && header->seen.size < log->now.size;

    return header->checksum == checksum_of_header(header) && header->key == log->key &&
           (may_be_longer || is_unchanged(header->seen, log->now)) &&
           header->ends_hash == hash_ends(log->fd, header->taken);
}

static bool read_index(entry *opened, const entry_subject *log) {
    const entry_header *header = &opened->header;
    if (!descriptor_read_at(opened->fd, &opened->header, sizeof *header, 0) ||
        !is_of_log(header, log))
        return false;

    size_t size = (size_t)header->index_size;
    opened->rows = malloc(size);
    if (!opened->rows || header->chunk_count > size / sizeof(entry_row) ||
        !descriptor_read_at(opened->fd, opened->rows, size, header->index_offset) ||
        processor_crc32c()(opened->rows, size) != header->index_checksum)
        return false;

    opened->state = span_after((span){(const uint8_t *)opened->rows, size},
                               (size_t)header->chunk_count * sizeof(entry_row));
    return true;
}

bool entry_open(entry *opened, const entry_subject *log) {
    *opened = (entry){.fd = cache_open_entry(log->kept, log->key)};
    if (opened->fd >= 0 && read_index(opened, log))
        return true;

    entry_close(opened);
    return false;
}

void entry_close(entry *opened) {
    if (opened->fd >= 0)
        close(opened->fd);
    free(opened->rows);
    *opened = (entry){.fd = -1};
}

static bool write_header(int fd, entry_header header) {
    header.checksum = checksum_of_header(&header);
    return descriptor_write_at(fd, (span){(const uint8_t *)&header, sizeof header}, 0) == 0;
}

/* With the log's new stamp, an edit in place is noticed though the last append was not saved. */
void entry_touch(entry *opened, const entry_subject *log) {
    entry_header current;

    futimens(opened->fd, NULL);
    if (is_unchanged(opened->header.seen, log->now) || !file_try_lock(opened->fd))
        return;

    if (descriptor_read_at(opened->fd, &current, sizeof current, 0) &&
        memcmp(&current, &opened->header, sizeof current) == 0) {
        current.seen = log->now;
        write_header(opened->fd, current);
    }
    file_unlock(opened->fd);
}

bool entry_read_chunk(int fd, uint64_t offset, chunk_coding coding, buffer *out) {
    char *bytes = buffer_reserve(out, coding.size);

    if (!descriptor_read_at(fd, bytes, coding.size, offset) ||
        processor_crc32c()(bytes, coding.size) != coding.checksum)
        return false;
    out->size += coding.size;
    return true;
}

/* What is about to be written. A row has the offset 0 while its chunk is not in the file. */
typedef struct {
    const placed_chunk_list *chunks;
    entry_row *rows;
    size_t index_size;
    uint64_t used_bytes, missing_bytes; /* of all the chunks, and of those */
} plan;

static bool make_plan(plan *made, const placed_chunk_list *chunks, span state) {
    size_t rows_size = chunks->count * sizeof(entry_row);

    *made = (plan){chunks, calloc(rows_size + state.size, 1), rows_size + state.size, 0, 0};
    if (!made->rows)
        return false;

    memcpy((uint8_t *)made->rows + rows_size, state.data, state.size);
    for (size_t i = 0; i < chunks->count; i++) {
        entry_row *row = &made->rows[i];
        row->figures = chunks->items[i].points->figures;
        row->coding = chunk_describe(chunks->items[i].points);
        row->place = chunks->items[i].place;
        made->used_bytes += row->coding.size;
    }
    made->missing_bytes = made->used_bytes;
    return true;
}

static int compare_places(const void *left, const void *right) {
    return COMPARE(((const entry_row *)left)->place, ((const entry_row *)right)->place);
}

/* Points the rows at the chunks that the file has already, unless it is better begun anew. */
static bool reuse(plan *next, entry *old) {
    size_t count = (size_t)old->header.chunk_count, index;
    uint64_t missing_bytes = next->used_bytes;

    list_sort_items(old->rows, count, sizeof(entry_row), compare_places);
    for (entry_row *row = next->rows; row < next->rows + next->chunks->count; row++) {
        if (list_search_items(old->rows, count, sizeof *row, row, compare_places, &index) &&
            old->rows[index].coding.size == row->coding.size &&
            old->rows[index].coding.checksum == row->coding.checksum) {
            row->offset = old->rows[index].offset;
            missing_bytes -= row->coding.size;
        }
    }

    uint64_t end = old->header.index_offset + old->header.index_size;
    uint64_t wasted_bytes = end - (next->used_bytes - missing_bytes);
    if (wasted_bytes <= next->used_bytes + next->index_size + MAX_EXTRA_WASTE_BYTES) {
        next->missing_bytes = missing_bytes;
        return true;
    }
    for (size_t i = 0; i < next->chunks->count; i++)
        next->rows[i].offset = 0;
    return false;
}

static bool write_chunks(int fd, plan *next, uint64_t offset) {
    buffer pending = {0};
    bool is_written = true;

    for (size_t i = 0; is_written && i < next->chunks->count; i++) {
        if (!next->rows[i].offset) {
            next->rows[i].offset = offset + pending.size;
            chunk_read_bytes(next->chunks->items[i].points, &pending);
        }
        if (pending.size >= WRITE_BYTES || i + 1 == next->chunks->count) {
            is_written = descriptor_write_at(fd, buffer_span(&pending), offset) == 0;
            offset += pending.size;
            pending.size = 0;
        }
    }
    buffer_free(&pending);
    return is_written;
}

static bool append(int fd, uint64_t end, plan *next, const entry_subject *log, uint64_t taken) {
    span index = {(const uint8_t *)next->rows, next->index_size};
    entry_header header = {.key = log->key,
                           .seen = log->now,
                           .taken = taken,
                           .ends_hash = hash_ends(log->fd, taken),
                           .index_offset = end + next->missing_bytes,
                           .index_size = index.size,
                           .chunk_count = next->chunks->count};

    if (!header.ends_hash ||
        !cache_grow_entry(log->kept, fd, end, header.index_offset + index.size))
        return false;
    if (write_chunks(fd, next, end) && descriptor_write_at(fd, index, header.index_offset) == 0) {
        header.index_checksum = processor_crc32c()(index.data, index.size);
        return write_header(fd, header);
    }
    file_cut(fd, end);
    return false;
}

/* Whoever has the old file open keeps it, so the chunks that are read from it stay whole. */
static void write_anew(plan *next, const entry_subject *log, uint64_t taken) {
    int fd = cache_create_entry(log->kept, log->key);
    if (fd < 0)
        return;

    bool is_locked = file_try_lock(fd);
    if (!is_locked || !append(fd, sizeof(entry_header), next, log, taken))
        cache_remove_entry(log->kept, log->key, fd);
    if (is_locked)
        file_unlock(fd);
    close(fd);
}

void entry_save(const entry_subject *log, uint64_t taken, const placed_chunk_list *chunks,
                span state) {
    entry old = {.fd = cache_open_entry(log->kept, log->key)};
    plan next = {0};

    /* If another process is writing it, that will do. */
    bool is_locked = old.fd >= 0 && file_try_lock(old.fd);
    if ((old.fd < 0 || is_locked) && make_plan(&next, chunks, state)) {
        if (old.fd >= 0 && read_index(&old, log) && reuse(&next, &old))
            append(old.fd, old.header.index_offset + old.header.index_size, &next, log, taken);
        else
            write_anew(&next, log, taken);
    }
    if (is_locked)
        file_unlock(old.fd);
    free(next.rows);
    entry_close(&old);
}
