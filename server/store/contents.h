/* Reads back what the store left in the event files: histograms, tensors, text and images. */
#ifndef STORE_CONTENTS_H
#define STORE_CONTENTS_H

#include "store/view.h"
#include "tfevents/record.h"

/* Keeps the last file open. A zeroed reader is ready. */
typedef struct {
    label *path; /* of the open file, or NULL */
    record_reader records;
    event_decoder decoder;
} contents_reader;

/* The value behind a point, borrowed until the reader is used again. It is verified to be that very
 * value. NULL means that the file has changed or gone since the view was taken.
 */
const Tf__Value *contents_read(contents_reader *reader, const series_view *view,
                               const segment_view *part, const point *at, const payload *place);

void contents_reader_free(contents_reader *reader);

#endif
