/* What lies beside a training's text log: its settings, and the end of its console's output. They
 * show as one more file of the run, with no points.
 */
#ifndef TAIL_COMPANION_H
#define TAIL_COMPANION_H

#include "tail/trainings.h"

/* A zeroed one shows nothing. */
typedef struct {
    source *shown;
    uint64_t version; /* of the files that it was made from */
} companion;

/* Takes the logs of one training, the one that is read first. */
void companion_update(companion *own, const tail_context *context, const text_log *logs,
                      size_t count);

void companion_free(companion *own, const tail_context *context);

#endif
