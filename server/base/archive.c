#include "base/archive.h"

#include "base/memory.h"

static span take(archive *kept, size_t size) {
    if (!archive_require(kept, size <= kept->in.size))
        return (span){0};

    span taken = {kept->in.data, size};
    kept->in = span_after(kept->in, size);
    return taken;
}

void archive_bytes(archive *kept, void *bytes, size_t size) {
    if (!size)
        return;
    if (!archive_is_loading(kept)) {
        buffer_append(kept->out, bytes, size);
        return;
    }

    span taken = take(kept, size);
    if (taken.size)
        memcpy(bytes, taken.data, size);
}

size_t archive_count(archive *kept, size_t count) {
    uint32_t word = (uint32_t)count;

    archive_require(kept, word == count);
    archive_value(kept, &word);
    if (!archive_is_loading(kept))
        return count;
    return archive_require(kept, word <= kept->in.size) ? word : 0;
}

span archive_span(archive *kept, span bytes) {
    size_t size = archive_count(kept, bytes.size);

    if (archive_is_loading(kept))
        return take(kept, size);
    buffer_append(kept->out, bytes.data, size);
    return bytes;
}

const char *archive_borrowed_text(archive *kept, const char *text) {
    span bytes = archive_span(kept, (span){(const uint8_t *)text, text ? strlen(text) + 1 : 0});
    return bytes.size && archive_require(kept, !bytes.data[bytes.size - 1])
               ? (const char *)bytes.data
               : NULL;
}

void archive_text(archive *kept, char **text) {
    const char *loaded = archive_borrowed_text(kept, *text);

    if (archive_is_loading(kept) && loaded)
        *text = must_strdup(loaded);
}

void archive_choice(archive *kept, const char **text, const char *const *choices) {
    const char *wanted = archive_borrowed_text(kept, *text);
    if (!wanted)
        return;

    while (*choices && strcmp(*choices, wanted) != 0)
        choices++;
    if (archive_require(kept, *choices) && archive_is_loading(kept))
        *text = *choices;
}
