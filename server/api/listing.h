/* The stream behind every route that lists series: `{"series": [{run, tag, kind, …}, …]}`.
 *
 * A route supplies the members that follow `kind`. If it needs state of its own, it embeds a
 * listing as the first member of a larger struct.
 */
#ifndef API_LISTING_H
#define API_LISTING_H

#include "api/query.h"
#include "query/scan.h"

typedef struct listing listing;

typedef struct {
    size_t size; /* of the struct that embeds the listing */

    /* Appends a piece of the current series' entry. Returns false once that is complete. */
    bool (*write)(listing *self, json *to);

    void (*cleanup)(listing *self); /* may be NULL */
    bool is_bare;                   /* no JSON goes around what `write` appends */
} listing_layout;

struct listing {
    stream base;
    const listing_layout *layout;
    point_options options;
    series_view_list views;
    scan *walk;

    size_t index;
    const series_view *view; /* the current one */
    size_t piece;            /* how often `write` has been called for it */
    json to;
};

/* The series that a query asks for, with `last` and `split` applied. */
series_view_list listing_select(const api *from, const selection *which,
                                const point_options *options);

/* Takes over the views. The part of the struct beyond the listing is zeroed. */
listing *listing_new(const listing_layout *layout, series_view_list views,
                     const point_options *options);

/* A JSON reply that takes over the listing. */
reply listing_reply(listing *self);

/* All of the above. */
reply listing_answer(const listing_layout *layout, const api *from, const query *asked);

#endif
