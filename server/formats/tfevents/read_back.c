#include "formats/tfevents/read_back.h"

#include <stdlib.h>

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

contents_status tfevents_read_contents(void *memory, const contents_request *asked,
                                       contents *read) {
    tfevents_scratch *scratch = memory;
    arena *unpacked = &scratch->decoder.memory;
    record found;
    event decoded;

    if (!asked->is_same_file)
        record_reader_open(&scratch->records, asked->fd, asked->file_size,
                           CONTENTS_READ_AHEAD_BYTES);

    record_status status = record_read(&scratch->records, asked->place->offset, &found);
    if (status != RECORD_OK)
        return scratch->records.lacked_memory ? CONTENTS_NO_MEMORY : CONTENTS_GONE;
    if (!event_decode_general(&scratch->decoder, found.payload, &decoded))
        return unpacked->is_spent ? CONTENTS_NO_MEMORY : CONTENTS_GONE;
    if (!is_the_value(&decoded, asked))
        return CONTENTS_GONE;
    return value_contents(decoded.values[asked->place->index].message, asked->kind, unpacked, read);
}
