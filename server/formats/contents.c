#include "formats/contents.h"

#include <unistd.h>

#include "formats/table.h"
#include "os/files.h"
#include "os/memory.h"

enum { MAX_HELD_BYTES = 64 * 1024 };

static void close_file(contents_reader *reader) {
    if (reader->path)
        close(reader->fd);
    label_release(reader->path);
    reader->path = NULL;
}

static bool open_file(contents_reader *reader, label *path) {
    struct stat status;

    close_file(reader);
    reader->fd = file_open_regular(path->text, &status);
    if (reader->fd < 0)
        return false;

    reader->path = label_retain(path);
    reader->file_size = (uint64_t)status.st_size;
    return true;
}

static void forget_contents(contents_reader *reader) {
    histogram_free(&reader->read.buckets);
    reader->read = (contents){0};
}

contents_status contents_read(contents_reader *reader, const scan *walk, size_t index) {
    label *path = walk->part->path;
    bool is_same_file = reader->path == path;

    forget_contents(reader);
    slice_free(&reader->rest);
    if (!is_same_file && !open_file(reader, path))
        return CONTENTS_GONE;

    const format *written_in = format_for_reading(path->text);
    contents_request asked = {.fd = reader->fd,
                              .file_size = reader->file_size,
                              .is_same_file = is_same_file && reader->scratch.memory,
                              .tag = walk->view->tag->text,
                              .kind = walk->view->kind,
                              .at = &walk->points[index],
                              .place = &walk->payloads[index]};
    return written_in->read_contents(format_scratch_for(&reader->scratch, written_in), &asked,
                                     &reader->read);
}

/* A decoder may have copied the part, and any place that has the same bytes will do. */
static const uint8_t *find_part(span stored, span part) {
    bool is_borrowed = (uintptr_t)part.data - (uintptr_t)stored.data < stored.size;
    return is_borrowed ? part.data : memory_find(stored, part);
}

bool contents_slice(contents_reader *reader, span part) {
    const contents *read = &reader->read;
    const uint8_t *found = part.size > MAX_HELD_BYTES ? find_part(read->stored, part) : NULL;

    if (found)
        reader->rest = slice_new(reader->fd,
                                 read->stored_offset + (uint64_t)(found - read->stored.data), part);
    return found != NULL;
}

void contents_release(contents_reader *reader) {
    size_t size = reader->read.stored.size;

    if (!size || size > MAX_HELD_BYTES)
        format_scratch_free(&reader->scratch);
    forget_contents(reader);
}

void contents_reader_free(contents_reader *reader) {
    slice_free(&reader->rest);
    close_file(reader);
    forget_contents(reader);
    format_scratch_free(&reader->scratch);
}
