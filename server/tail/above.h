/* The records of jobs that lie in the folders above a root. They make no run, but may say how the
 * runs under the root ended. Those folders are not watched, only polled.
 */
#ifndef TAIL_ABOVE_H
#define TAIL_ABOVE_H

#include "tail/context.h"

typedef struct above above;

/* Both strings are borrowed. */
above *above_new(const char *root_path, const char *run_name);

void above_poll(above *watched, const tail_context *context);
void above_free(above *watched, const tail_context *context);

#endif
