#include "formats/text/excerpt.h"

#include <errno.h>
#include <unistd.h>

#include "os/files.h"

int excerpt_read(excerpt *into, int fd, uint64_t offset, size_t size, text_encoding encoding) {
    into->read.size = 0;

    char *room = buffer_reserve(&into->read, size + 1);
    ssize_t got = 1;
    while (into->read.size < size && (got > 0 || (got < 0 && errno == EINTR))) {
        got = pread(fd, room + into->read.size, size - into->read.size,
                    (off_t)(offset + into->read.size));
        into->read.size += got > 0 ? (size_t)got : 0;
    }

    int error = got < 0 ? errno : 0;
    into->bytes = buffer_span(&into->read);
    into->text = encoding_decode(encoding, into->bytes, &into->decoded);
    return error;
}

/* Both buffers have room for one more byte. */
bool excerpt_end_line(excerpt *changed) {
    if (!changed->text.size || changed->text.data[changed->text.size - 1] == '\n')
        return false;

    buffer *home = changed->text.data == changed->bytes.data ? &changed->read : &changed->decoded;
    home->data[changed->text.size++] = '\n';
    return true;
}

void excerpt_of_file(excerpt *into, const char *path, size_t size, bool is_end) {
    struct stat status;
    size_t mark_size;
    int fd = file_open_regular(path, &status);

    into->bytes = into->text = span_of("");
    if (fd < 0)
        return;

    excerpt_read(into, fd, 0, ENCODING_HEAD_BYTES, ENCODING_UTF8);
    text_encoding encoding = encoding_of(into->bytes, &mark_size);
    uint64_t all = (uint64_t)status.st_size;
    uint64_t offset = is_end && all > size + mark_size ? (all - size + 1) / 2 * 2 : mark_size;
    if (excerpt_read(into, fd, offset, all < size ? (size_t)all : size, encoding) != 0)
        into->bytes = into->text = span_of("");
    close(fd);
}

void excerpt_free(excerpt *unwanted) {
    buffer_free(&unwanted->read);
    buffer_free(&unwanted->decoded);
    *unwanted = (excerpt){0};
}
