/* Says that a folder, or something with a log file's name, cannot be read at all.
 *
 * It shows as a file with no points and an `unreadable` notice, under the run that it would belong
 * to. So the page, the API and `check` all tell of it, and a missing run is never a riddle.
 */
#ifndef TAIL_REFUSAL_H
#define TAIL_REFUSAL_H

#include "tail/context.h"

typedef struct refusal refusal;

/* Takes over `reason`, which continues a sentence that starts with the path. `*shown` is NULL at
 * first. Saying the same again changes nothing.
 */
void refusal_show(refusal **shown, const tail_context *context, const char *path,
                  const char *run_name, char *reason);

/* Accepts a pointer to NULL. */
void refusal_withdraw(refusal **shown, const tail_context *context);

#endif
