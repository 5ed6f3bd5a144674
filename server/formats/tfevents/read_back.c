#include "formats/tfevents/read_back.h"

#include <stdlib.h>

#include "base/descriptor.h"
#include "base/text.h"
#include "formats/tfevents/turn.h"
#include "formats/tfevents/value.h"

/* Enough to get a typical histogram with its header in one read. */
enum { CONTENTS_READ_AHEAD_BYTES = 4096 };

static bool is_the_value(const event *decoded, const contents_request *asked) {
    if (decoded->step != asked->at->step ||
        load_u64(&decoded->time) != load_u64(&asked->at->time) ||
        asked->place->index >= decoded->value_count)
        return false;

    char *tag = text_clean(decoded->values[asked->place->index].tag);
    bool is_same_tag = strcmp(tag, asked->tag) == 0;
    free(tag);
    return is_same_tag;
}

/* `stored` are the bytes that the message was decoded from, which lie at `offset` in the file. */
typedef struct {
    const Tf__Value *message;
    span stored;
    uint64_t offset;
} found_value;

static contents_status undecoded(const event_decoder *decoder) {
    return decoder->memory.is_spent ? CONTENTS_NO_MEMORY : CONTENTS_GONE;
}

/* The checksum was taken from the verified record, when that gave the point. */
static contents_status read_extent(tfevents_scratch *scratch, const contents_request *asked,
                                   found_value *found) {
    const value_extent *within = &asked->place->within;
    size_t size = (size_t)within->size;
    uint8_t *bytes = event_start_value(&scratch->decoder, size);
    if (!bytes)
        return CONTENTS_NO_MEMORY;

    found->stored = (span){bytes, size};
    found->offset += within->start;
    if (!descriptor_read_at(asked->fd, bytes, size, found->offset) ||
        scratch->records.crc(bytes, size) != within->checksum)
        return CONTENTS_GONE;

    found->message = event_decode_value(&scratch->decoder, found->stored);
    return found->message ? CONTENTS_READ : undecoded(&scratch->decoder);
}

static contents_status read_record(tfevents_scratch *scratch, const contents_request *asked,
                                   found_value *found) {
    event_decoder *decoder = &scratch->decoder;
    size_t index = (size_t)asked->place->index;
    record whole;
    event decoded;

    if (record_read(&scratch->records, asked->place->offset, &whole) != RECORD_OK)
        return scratch->records.lacked_memory ? CONTENTS_NO_MEMORY : CONTENTS_GONE;
    if (!event_decode(decoder, whole.payload, &decoded))
        return undecoded(decoder);
    if (!is_the_value(&decoded, asked))
        return CONTENTS_GONE;

    /* The fast path makes no message of what looks like a scalar. */
    if (!decoded.values[index].message && !event_decode_general(decoder, whole.payload, &decoded))
        return undecoded(decoder);

    found->message = decoded.values[index].message;
    found->stored = whole.payload;
    return CONTENTS_READ;
}

contents_status tfevents_read_contents(void *memory, const contents_request *asked,
                                       contents *read) {
    tfevents_scratch *scratch = memory;
    found_value found = {.offset = asked->place->offset + RECORD_HEADER_BYTES};

    if (!asked->is_same_file)
        record_reader_open(&scratch->records, asked->fd, asked->file_size,
                           CONTENTS_READ_AHEAD_BYTES);

    contents_status status = asked->place->within.size ? read_extent(scratch, asked, &found)
                                                       : read_record(scratch, asked, &found);
    if (status != CONTENTS_READ)
        return status;

    status = value_contents(found.message, asked->kind, &scratch->decoder.memory, read);
    read->stored = found.stored;
    read->stored_offset = found.offset;
    return status;
}
