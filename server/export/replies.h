/* Asks the API, as the page would ask a server. */
#ifndef EXPORT_REPLIES_H
#define EXPORT_REPLIES_H

#include "api/api.h"
#include "query/view.h"

/* `url` is relative, as in "api/scalars?split=true". `about` narrows it to one series' run and tag,
 * unless it is NULL.
 */
reply replies_ask(const api *from, const char *url, const series_view *about);

#define ALL_STEPS UINT64_MAX
enum { NO_STEP, LAST_STEP };

/* The points of a series that is no scalar: one of the three above, or else thinned to `steps`. */
reply replies_ask_gallery(const api *from, const series_view *about, uint64_t steps);

/* Adds the whole of a JSON reply, and frees it. If it lacked memory, the writer's buffer fails. */
void replies_add(json *to, const char *key, reply answer);

/* Pulls a whole list of files, such as /api/images gives, and calls `visit` with the reply for each
 * of its URLs, which it may pull. If memory runs out, the list's body fails.
 */
void replies_visit_files(const api *from, reply *list, void (*visit)(void *context, reply *file),
                         void *context);

#endif
