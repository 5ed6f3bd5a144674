#include "formats/contents.h"

#include <unistd.h>

#include "formats/table.h"
#include "os/files.h"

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
    if (!is_same_file && !open_file(reader, path))
        return CONTENTS_GONE;

    const format *written_in = format_for_reading(path->text);
    contents_request asked = {.fd = reader->fd,
                              .file_size = reader->file_size,
                              .is_same_file = is_same_file,
                              .tag = walk->view->tag->text,
                              .kind = walk->view->kind,
                              .at = &walk->points[index],
                              .place = &walk->payloads[index]};
    return written_in->read_contents(format_scratch_for(&reader->scratch, written_in), &asked,
                                     &reader->read);
}

void contents_reader_free(contents_reader *reader) {
    close_file(reader);
    forget_contents(reader);
    format_scratch_free(&reader->scratch);
}
