/* What one line of the recorder's input asks for. It is read and checked whole before any of it is
 * written, so a bad line leaves nothing behind.
 */
#ifndef RECORD_ENTRY_H
#define RECORD_ENTRY_H

#include "base/arena.h"
#include "formats/tfevents/raw_summary.h"
#include "formats/tfevents/writer.h"
#include "record/input.h"

typedef struct {
    char *tag;
    number value;
} entry_scalar;

typedef struct {
    bool has_step, has_time;
    int64_t step;
    double time;
    char *subfolder; /* or NULL */

    bool is_start, wants_sync, has_hparams;
    hparam_list hparams;
    LIST(entry_scalar) scalars;
    LIST(char *) unlogged_keys; /* whose values are strings, and no numbers */

    /* At most one of these is set. They own their text. */
    char *histogram_tag, *text_tag, *image_tag;
    binner bins;
    char *text;
    picture image;
    buffer png;

    raw_summary *summary; /* in `memory`, or NULL */
    arena memory;
} entry;

/* Also takes the bytes that the line announces, even if the line is bad. Returns false for a bad
 * line, with the reason in `problem`. A blank line is an empty entry. Free the entry either way.
 */
bool entry_read(entry *parsed, span text, input *rest, buffer *problem);

/* Whether it logs a value, and so takes up a step. */
bool entry_has_values(const entry *parsed);

void entry_write(const entry *parsed, writer *out);
void entry_free(entry *parsed);

#endif
