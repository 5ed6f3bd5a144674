/* A listing of the points whose contents stay in the event files. It thins them by `steps=`, and
 * yields one point a piece, since a single one can be large.
 */
#ifndef API_GALLERY_H
#define API_GALLERY_H

#include "api/listing.h"
#include "store/contents.h"

typedef struct {
    listing list;
    contents_reader contents;
    summary figures; /* of the current series, before thinning */

    /* The current point. */
    const point *at;
    const payload *place;

    size_t next_in_chunk;
    uint64_t position;  /* among the series' points */
    uint64_t first_bad; /* the position of the first non-finite one, if that must be kept too */
    uint64_t even_picks, picked;
} gallery;

/* Opens the array `key` at a series' first piece, and moves to the next point to show. At the
 * series' end it closes the array and returns false.
 */
bool gallery_next(gallery *self, buffer *out, const char *key);

/* The current point's contents, or NULL if its file has changed. */
const Tf__Value *gallery_read(gallery *self);

/* An object with the current point's step and time. */
cJSON *gallery_item(const gallery *self);

/* Appends the item that stands for a point whose contents could not be read. */
void gallery_put_unreadable(gallery *self, buffer *out);

void gallery_cleanup(listing *list);

#endif
