#include "store/contents.h"

#include <unistd.h>

#include "base/text.h"

/* Enough to get a typical histogram with its header in one read. */
enum { READ_AHEAD_BYTES = 4096 };

static void close_file(contents_reader *reader) {
    if (reader->path)
        close(reader->records.fd);
    label_release(reader->path);
    reader->path = NULL;
}

static bool open_file(contents_reader *reader, label *path) {
    struct stat status;

    if (reader->path == path)
        return true;
    close_file(reader);

    int fd = record_open_file(path->text, &status);
    if (fd < 0)
        return false;
    reader->path = label_retain(path);
    record_reader_open(&reader->records, fd, (uint64_t)status.st_size, READ_AHEAD_BYTES);
    return true;
}

const Tf__Value *contents_read(contents_reader *reader, const series_view *view,
                               const segment_view *part, const point *at, const payload *place) {
    record found;
    event decoded;

    if (!open_file(reader, part->path) ||
        record_read(&reader->records, place->offset, &found) != RECORD_OK ||
        !event_decode_general(&reader->decoder, found.payload, &decoded))
        return NULL;
    if (decoded.step != at->step || load_u64(&decoded.time) != load_u64(&at->time) ||
        place->index >= decoded.value_count)
        return NULL;

    const event_value *value = &decoded.values[place->index];
    char *tag = text_clean(value->tag);
    bool same_tag = strcmp(tag, view->tag->text) == 0;
    free(tag);
    return same_tag ? value->message : NULL;
}

void contents_reader_free(contents_reader *reader) {
    close_file(reader);
    record_reader_free(&reader->records);
    event_decoder_free(&reader->decoder);
}
