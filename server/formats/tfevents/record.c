#include "formats/tfevents/record.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/processor.h"

/* One huge record must not leave a huge window behind. */
enum { MAX_KEPT_BYTES = 2 << 20 };

/* Protocol buffers stop at 2 GB, so a greater length is damage even if its checksum holds. */
static const uint64_t MAX_PLAUSIBLE_LENGTH = INT32_MAX;

const char *const RECORD_CAUSES[CAUSE_COUNT + 1] = {
    [CAUSE_CHANGED] = "the file changed while it was read",
    [CAUSE_BAD_CHECKSUM] =
        "a record's checksum does not match; its write was cut short or corrupted",
    [CAUSE_ZEROS] = "zeros in place of data; a crash or a network file system leaves these",
    [CAUSE_BAD_HEADER] = "a record's header is corrupted",
    [CAUSE_GIT_LFS] = "this is a Git LFS pointer, not the log; run `git lfs pull`",
    [CAUSE_GZIP] = "this file is gzipped; unpack it with gunzip",
    [CAUSE_OTHER_FORMAT] = "this does not start like an event file",
    [CAUSE_TOO_LARGE] = "a record is larger than the limit of 256 MB, or than the free memory",
    [CAUSE_UNPACKS_TOO_LARGE] = "a record is intact, but would take too much memory to unpack",
    [CAUSE_NO_EVENT] = "a record is intact, but holds no TensorBoard event",
};

void record_reader_open(record_reader *reader, int fd, uint64_t file_size, size_t read_ahead) {
    if (reader->window_capacity > MAX_KEPT_BYTES)
        record_reader_free(reader);
    reader->fd = fd;
    reader->file_size = file_size;
    reader->read_ahead = read_ahead;
    reader->crc = processor_crc32c();
    reader->lacked_memory = false;
    reader->window_offset = 0;
    reader->window_size = 0;
}

void record_reader_free(record_reader *reader) {
    free(reader->window);
    *reader = (record_reader){0};
}

/* Moves the window to `offset`, keeping the bytes that it already has from there on. */
static record_status slide_window(record_reader *reader, uint64_t offset, size_t size) {
    if (offset > reader->file_size || size > reader->file_size - offset)
        return RECORD_INCOMPLETE;

    uint64_t skipped = offset - reader->window_offset;
    size_t kept = skipped < reader->window_size ? reader->window_size - (size_t)skipped : 0;
    if (kept)
        memmove(reader->window, reader->window + skipped, kept);
    reader->window_offset = offset;
    reader->window_size = kept;

    size_t wanted = size > reader->read_ahead ? size : reader->read_ahead;
    if (wanted > reader->file_size - offset)
        wanted = (size_t)(reader->file_size - offset);
    if (wanted > reader->window_capacity) {
        uint8_t *grown = realloc(reader->window, wanted + RECORD_PADDING);
        reader->lacked_memory |= !grown;
        if (!grown)
            return RECORD_TOO_LARGE;
        reader->window = grown;
        reader->window_capacity = wanted;
    }

    while (reader->window_size < size) {
        size_t have = reader->window_size;
        ssize_t got =
            pread(reader->fd, reader->window + have, wanted - have, (off_t)(offset + have));
        if (got > 0)
            reader->window_size += (size_t)got;
        else if (got == 0)
            return RECORD_INCOMPLETE;
        else if (errno != EINTR)
            return RECORD_IO_ERROR;
    }
    return RECORD_OK;
}

static inline record_status fetch(record_reader *reader, uint64_t offset, size_t size,
                                  const uint8_t **bytes) {
    if (offset < reader->window_offset ||
        offset + size > reader->window_offset + reader->window_size) {
        record_status status = slide_window(reader, offset, size);
        if (status != RECORD_OK)
            return status;
    }
    *bytes = reader->window + (offset - reader->window_offset);
    return RECORD_OK;
}

static inline bool header_holds(const record_reader *reader, const uint8_t *header) {
    return load_u64(header) <= MAX_PLAUSIBLE_LENGTH &&
           record_checksum_follows(reader->crc, header, RECORD_LENGTH_BYTES);
}

static record_status fetch_header(record_reader *reader, uint64_t offset, const uint8_t **bytes) {
    record_status status = fetch(reader, offset, RECORD_HEADER_BYTES, bytes);
    if (status != RECORD_TOO_LARGE)
        return status;

    errno = ENOMEM;
    return RECORD_IO_ERROR;
}

/* For a record too large to verify, this is the only sign that it was not torn. */
static bool may_start_record(record_reader *reader, uint64_t offset) {
    const uint8_t *header;
    return fetch(reader, offset, RECORD_HEADER_BYTES, &header) != RECORD_OK ||
           header_holds(reader, header);
}

record_status record_read(record_reader *reader, uint64_t offset, record *found) {
    const uint8_t *bytes;
    record_status status = fetch_header(reader, offset, &bytes);

    found->end = 0;
    if (status != RECORD_OK)
        return status;
    if (!header_holds(reader, bytes))
        return RECORD_DAMAGED;

    size_t length = (size_t)load_u64(bytes);
    found->end = offset + RECORD_FRAME_BYTES + length;
    if (found->end > reader->file_size)
        return RECORD_INCOMPLETE;
    if (length > (size_t)RECORD_MAX_MEGABYTES << 20)
        return may_start_record(reader, found->end) ? RECORD_TOO_LARGE : RECORD_DAMAGED;

    status = fetch(reader, offset, RECORD_FRAME_BYTES + length, &bytes);
    if (status != RECORD_OK)
        return status;
    found->payload = (span){bytes + RECORD_HEADER_BYTES, length};
    return record_checksum_follows(reader->crc, found->payload.data, length) ? RECORD_OK
                                                                             : RECORD_DAMAGED;
}

span record_peek(const record_reader *reader, uint64_t offset) {
    uint64_t skipped = offset - reader->window_offset;

    if (skipped >= reader->window_size)
        return (span){reader->window, 0};
    return (span){reader->window + skipped, reader->window_size - (size_t)skipped};
}

record_status record_find_header(record_reader *reader, uint64_t *offset, uint64_t limit) {
    while (*offset < limit) {
        const uint8_t *bytes;
        record_status status = fetch_header(reader, *offset, &bytes);
        if (status != RECORD_OK)
            return status;

        const uint8_t *last = bytes + record_peek(reader, *offset).size - RECORD_HEADER_BYTES;
        for (const uint8_t *at = bytes; at <= last; at++) {
            /* Zeros are the usual damage. The one header that has a length of 0 is not all zeros.
             */
            if ((load_u64(at) || load_u32(at + RECORD_LENGTH_BYTES)) && header_holds(reader, at)) {
                *offset += (uint64_t)(at - bytes);
                return RECORD_OK;
            }
        }
        *offset += (uint64_t)(last - bytes) + 1;
    }
    return RECORD_INCOMPLETE;
}

const char *record_diagnose(record_reader *reader, uint64_t offset) {
    static const uint8_t zeros[RECORD_HEADER_BYTES];
    const uint8_t *header;

    if (fetch(reader, offset, RECORD_HEADER_BYTES, &header) != RECORD_OK)
        return RECORD_CAUSES[CAUSE_CHANGED];
    if (header_holds(reader, header))
        return RECORD_CAUSES[CAUSE_BAD_CHECKSUM];

    span start = {header, RECORD_HEADER_BYTES};
    if (span_equal(start, (span){zeros, sizeof zeros}))
        return RECORD_CAUSES[CAUSE_ZEROS];
    if (offset)
        return RECORD_CAUSES[CAUSE_BAD_HEADER];
    if (span_starts_with(start, span_of("version http")))
        return RECORD_CAUSES[CAUSE_GIT_LFS];
    if (span_starts_with(start, span_of("\x1f\x8b")))
        return RECORD_CAUSES[CAUSE_GZIP];
    return RECORD_CAUSES[CAUSE_OTHER_FORMAT];
}

void record_append(buffer *out, span payload) {
    crc32c_function *crc = processor_crc32c();
    uint8_t header[RECORD_HEADER_BYTES], footer[RECORD_FOOTER_BYTES];

    store_u64(header, payload.size);
    store_u32(header + RECORD_LENGTH_BYTES, crc32c_mask(crc(header, RECORD_LENGTH_BYTES)));
    store_u32(footer, crc32c_mask(crc(payload.data, payload.size)));
    buffer_append(out, header, sizeof header);
    buffer_append(out, payload.data, payload.size);
    buffer_append(out, footer, sizeof footer);
}
