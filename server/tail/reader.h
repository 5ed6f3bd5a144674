/* Follows one event file into the store.
 *
 * A reader takes whole records and leaves a half-written one for later. It holds no descriptor
 * between calls. If the file is replaced or cut short, the new contents load aside and then take
 * the place of the old in one instant. One thread at a time may use a reader.
 */
#ifndef TAIL_READER_H
#define TAIL_READER_H

#include "tail/routine.h"
#include "tail/tail.h"
#include "tfevents/record.h"

typedef struct reader reader;

/* A thread's scratch memory, which serves one reader after another. A zeroed one is ready. */
typedef struct {
    record_reader records;
    event_decoder decoder;
    routine usual;
    batch points;
} workbench;

typedef enum {
    READER_CAUGHT_UP, /* call again when the file changes */
    READER_HAS_MORE,  /* it stopped only to give other files a turn */
    READER_STUCK,     /* it met damage or an error, which may clear with no visible change */
} reader_result;

/* Borrows the options. The run shows at once. `size` is for the progress figures until the file is
 * first read. */
reader *reader_new(store *data, const tail_options *options, const char *path, const char *run_name,
                   uint64_t size);

reader_result reader_advance(reader *file, workbench *bench);

/* Takes the file's points out of the store. Accepts NULL. */
void reader_free(reader *file);

void workbench_free(workbench *bench);

#endif
