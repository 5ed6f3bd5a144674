/* Follows one log file into the store, through its format.
 *
 * A reader holds no descriptor between turns. If the file is replaced or cut short, the new
 * contents load aside, and take the place of the old in one instant once they are whole. One thread
 * at a time may use a reader.
 */
#ifndef TAIL_READER_H
#define TAIL_READER_H

#include "formats/format.h"
#include "tail/tail.h"

typedef struct reader reader;

/* A thread's scratch memory, which serves one reader after another. A zeroed one is ready. */
typedef struct {
    format_scratch of_format;
    batch points;
    bool has_spare_core; /* for the thread to set before a turn */
} reader_scratch;

typedef enum {
    READER_CAUGHT_UP, /* call again when the file changes */
    READER_HAS_MORE,  /* it stopped only to give other files a turn */
    READER_OWES_SAVE, /* it has caught up, and wants one more turn to write to the cache */
    READER_STUCK, /* it met damage, an error or a loose end, which may clear with no visible change
                   */
} reader_result;

/* Borrows the options. The run shows at once. `size` is for the progress figures until the file is
 * first read.
 */
reader *reader_new(store *data, const tail_options *options, const format *written_in,
                   const char *path, const char *run_name, uint64_t size);

reader_result reader_advance(reader *file, reader_scratch *scratch);

/* From its next turn on it reads another file, as if that had replaced its own. Any thread may say
 * so. */
void reader_redirect(reader *file, const char *path);

/* It never changes, so any thread may ask. */
const char *reader_run_name(const reader *file);

/* If so, it must also advance whenever its run's store_declarations_revision moves on. */
bool reader_borrows_kinds(const reader *file);

/* Takes the file's points out of the store. Accepts NULL. */
void reader_free(reader *file);

void reader_scratch_free(reader_scratch *scratch);

/* What the file has said so far. They are borrowed until its next turn. */
const file_facts *reader_facts(const reader *file);

#endif
