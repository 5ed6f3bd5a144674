/* Asks the API, as the page would ask a server. */
#ifndef EXPORT_REPLIES_H
#define EXPORT_REPLIES_H

#include "api/api.h"
#include "store/view.h"

/* `url` is relative, as in "api/scalars?split=true". `about` narrows it to one series' run and tag,
 * unless it is NULL.
 */
reply replies_ask(const api *from, const char *url, const series_view *about);

/* The points of a series that is no scalar, thinned to `steps` unless that is 0. */
reply replies_ask_gallery(const api *from, const series_view *about, uint64_t steps);

/* Appends `,"key":` and the whole of a JSON reply, and frees that. */
void replies_put(buffer *out, const char *key, reply answer);

/* Calls `visit` with the reply for each image that a whole reply of /api/images lists. */
void replies_visit_images(const api *from, const reply *list,
                          void (*visit)(void *context, const reply *image), void *context);

#endif
