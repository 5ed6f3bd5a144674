/* Record framing: finds the whole, verified records of an event file.
 *
 *     length (8 bytes) | checksum of length (4) | payload | checksum of payload (4)
 *
 * Files are read with pread and never mapped, since they may shrink at any moment.
 */
#ifndef FORMATS_TFEVENTS_RECORD_H
#define FORMATS_TFEVENTS_RECORD_H

#include "base/buffer.h"
#include "base/crc32c.h"

enum {
    RECORD_LENGTH_BYTES = 8,
    RECORD_HEADER_BYTES = 12,
    RECORD_FOOTER_BYTES = 4,
    RECORD_FRAME_BYTES = RECORD_HEADER_BYTES + RECORD_FOOTER_BYTES,
    RECORD_MAX_MEGABYTES = 256,
    RECORD_PADDING = 32, /* this many bytes may be read past any that a reader hands out */
};

/* Why bytes are given up. */
enum {
    CAUSE_CHANGED,
    CAUSE_BAD_CHECKSUM,
    CAUSE_ZEROS,
    CAUSE_BAD_HEADER,
    CAUSE_GIT_LFS,
    CAUSE_GZIP,
    CAUSE_OTHER_FORMAT,
    CAUSE_TOO_LARGE,
    CAUSE_UNPACKS_TOO_LARGE,
    CAUSE_NO_EVENT,
    CAUSE_COUNT
};

/* A phrase for each, and then NULL. */
extern const char *const RECORD_CAUSES[CAUSE_COUNT + 1];

typedef enum {
    RECORD_OK,
    RECORD_INCOMPLETE, /* the file ends here, or inside this record: look again when it grows */
    RECORD_DAMAGED,    /* a checksum does not hold */
    RECORD_TOO_LARGE,  /* whole, but past the limit or the memory at hand */
    RECORD_IO_ERROR,   /* errno says why */
} record_status;

typedef struct {
    span payload; /* for RECORD_OK; borrowed until the reader is used again */
    uint64_t end; /* the offset of the next record by this one's header, or 0 if that is bad */
} record;

/* A window onto one file at a time. Its memory is reused from file to file. */
typedef struct {
    int fd; /* borrowed */
    uint64_t file_size;
    size_t read_ahead;
    crc32c_function *crc;
    uint8_t *window;
    uint64_t window_offset;
    size_t window_size, window_capacity;
    bool lacked_memory; /* the window could not grow, since the file was opened */
} record_reader;

/* Points a zeroed or used reader at the first `file_size` bytes of a file. */
void record_reader_open(record_reader *reader, int fd, uint64_t file_size, size_t read_ahead);
void record_reader_free(record_reader *reader);

record_status record_read(record_reader *reader, uint64_t offset, record *found);

/* Whether the bytes are followed by their checksum. */
static inline bool record_checksum_follows(crc32c_function *crc, const uint8_t *bytes,
                                           size_t size) {
    return crc32c_mask(crc(bytes, size)) == load_u32(bytes + size);
}

/* The record with its header and footer. */
static inline span record_framed(const record *found) {
    return (span){found->payload.data - RECORD_HEADER_BYTES,
                  RECORD_HEADER_BYTES + found->payload.size + RECORD_FOOTER_BYTES};
}

/* The same for one whose header holds. */
static inline span record_at_front(const uint8_t *bytes) {
    return (span){bytes, RECORD_FRAME_BYTES + (size_t)load_u64(bytes)};
}

/* The bytes from `offset` on that the reader has at hand, unverified. There may be none. */
span record_peek(const record_reader *reader, uint64_t offset);

/* Moves `*offset` forward to the first header that holds, and returns RECORD_OK. If it comes to
 * `limit` or to the file's end first, it returns RECORD_INCOMPLETE, and can go on from there later.
 */
record_status record_find_header(record_reader *reader, uint64_t *offset, uint64_t limit);

/* The likely cause of the damage at `offset`, as a phrase. */
const char *record_diagnose(record_reader *reader, uint64_t offset);

/* Appends a framed record. */
void record_append(buffer *out, span payload);

#endif
