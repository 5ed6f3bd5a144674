#include "formats/slice.h"

#include "base/descriptor.h"
#include "base/memory.h"
#include "os/processor.h"

enum { MAX_CHARACTER_BYTES = 4 };

static size_t first_piece_size(span bytes) {
    if (bytes.size <= SLICE_PIECE_BYTES)
        return bytes.size;

    for (size_t size = SLICE_PIECE_BYTES; size > SLICE_PIECE_BYTES - MAX_CHARACTER_BYTES; size--) {
        bool continues_character = (bytes.data[size] & 0xc0) == 0x80;
        if (!continues_character)
            return size;
    }
    return SLICE_PIECE_BYTES;
}

slice slice_new(int fd, uint64_t offset, span bytes) {
    slice made = {.fd = fd, .offset = offset, .bytes = must_alloc(SLICE_PIECE_BYTES)};
    crc32c_function *crc = processor_crc32c();

    while (bytes.size) {
        size_t size = first_piece_size(bytes);
        *list_add(&made.pieces) = (slice_piece){(uint32_t)size, crc(bytes.data, size)};
        bytes = span_after(bytes, size);
    }
    return made;
}

span slice_read(slice *from) {
    slice_piece piece = from->pieces.items[from->next++];
    bool is_same = descriptor_read_at(from->fd, from->bytes, piece.size, from->offset) &&
                   processor_crc32c()(from->bytes, piece.size) == piece.checksum;

    from->offset += piece.size;
    return (span){from->bytes, is_same ? piece.size : 0};
}

void slice_free(slice *of) {
    list_free(&of->pieces);
    free(of->bytes);
    *of = (slice){0};
}
