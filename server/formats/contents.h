/* Reads back what the store left in the logs: the contents of all that is no scalar. */
#ifndef FORMATS_CONTENTS_H
#define FORMATS_CONTENTS_H

#include "formats/format.h"
#include "formats/slice.h"
#include "query/scan.h"

/* Keeps the last file open. A zeroed reader is ready. */
typedef struct {
    label *path; /* of the open file, or NULL */
    int fd;
    uint64_t file_size;
    format_scratch scratch;
    contents read; /* of the last point, until the reader is used again */
    slice rest;    /* see contents_slice; it lasts until the next contents_read */
} contents_reader;

/* Puts the contents of one of the scan's current points in `reader->read`. */
contents_status contents_read(contents_reader *reader, const scan *walk, size_t index);

/* Puts a part of `reader->read` in `reader->rest`, unless it is small. Returns whether it did. */
bool contents_slice(contents_reader *reader, span part);

/* Ends the use of `reader->read`. A reply does this before it waits for its client, so that it
 * holds no large event meanwhile.
 */
void contents_release(contents_reader *reader);

void contents_reader_free(contents_reader *reader);

#endif
