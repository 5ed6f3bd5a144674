/* Keeps the runs of text logs equal to the logs that a search has found.
 *
 * A job belongs to a run here, and not to a file. So when a new checkpoint takes over, it loads
 * aside like any replaced file, and the run never goes blank.
 */
#ifndef TAIL_TEXTS_H
#define TAIL_TEXTS_H

#include "tail/search.h"

/* A zeroed one has no runs. */
typedef struct {
    map slots;
    uint64_t update_number;
} texts;

/* Takes over the list. With an empty one it frees all that it holds. */
void texts_update(texts *shown, const tail_context *context, text_log_list *found);

#endif
