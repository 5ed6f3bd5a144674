/* The files that lie inside logs, such as images. A listing gives a URL for each, and a route of
 * its own gives the bytes.
 */
#ifndef API_ATTACHMENTS_H
#define API_ATTACHMENTS_H

#include "api/gallery.h"

/* A "?" in a signature stands for any byte, and a "0" for a zero. */
typedef struct {
    const char *signature, *content_type;
} file_signature;

typedef struct {
    const char *noun;       /* the route that gives the bytes is /api/NOUN */
    const char *list_route; /* which gives the URLs */

    /* The formats that cannot hold a script, up to an empty row. A file's type is told by these
     * alone, whatever the log calls it. Any other file goes out as bytes that no browser runs.
     */
    const file_signature *signatures;
} attachment_kind;

const char *attachment_type(const attachment_kind *kind, span bytes);

/* Adds the `url` of one of the current point's files. */
void attachment_add_url(const attachment_kind *kind, json *to, const gallery *self, uint64_t index);

reply attachment_answer(const attachment_kind *kind, const api *from, const query *asked);

#endif
