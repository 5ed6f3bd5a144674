/* A listing of the points whose contents stay in the logs. It thins them by `steps=`, and
 * yields one point a piece, since a single one can be large.
 */
#ifndef API_GALLERY_H
#define API_GALLERY_H

#include "api/listing.h"
#include "formats/contents.h"

typedef struct {
    listing list;
    contents_reader reader;
    summary figures; /* of the current series, before thinning */

    /* The current point. */
    const point *at;
    const payload *place;
    size_t index; /* among the points of the scan */

    size_t next_in_chunk;
    uint64_t position;  /* among the series' points */
    uint64_t first_bad; /* the position of the first non-finite one, if that must be kept too */
    uint64_t even_picks, picked;
} gallery;

/* Opens the array `key` at a series' first piece, and moves to the next point to show. At the
 * series' end it closes the array and returns false.
 */
bool gallery_next(gallery *self, json *to, const char *key);

/* Opens an object with the current point's step and time. */
void gallery_open_item(const gallery *self, json *to);

typedef void contents_writer(gallery *self, json *to, contents *read);

/* Has the current point's contents written. If they cannot be read, it says so in the point's
 * place, or fails the reply.
 */
void gallery_write(gallery *self, json *to, contents_writer *write);

void gallery_cleanup(listing *list);

#endif
