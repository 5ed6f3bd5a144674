/* /api/nonfinite: the unbroken spans of non-finite points. */
#include "api/listing.h"
#include "api/routes.h"

typedef struct {
    listing list;
    point first, last;
    uint64_t count; /* 0 between spans */
} span_listing;

static void close_span(span_listing *self, json *to) {
    if (!self->count)
        return;

    json_open_object(to, NULL);
    json_add_step(to, "first_step", self->first.step);
    json_add_step(to, "last_step", self->last.step);
    json_add_number(to, "first_time", number_from_double(self->first.time));
    json_add_number(to, "last_time", number_from_double(self->last.time));
    json_add_count(to, "count", self->count);
    json_close_object(to);
    self->count = 0;
}

static bool is_all_nonfinite(const scan *walk, size_t index) {
    const segment_view *part = walk->part;

    return index < part->chunk_count &&
           part->chunks[index]->figures.nonfinite == chunk_count(part->chunks[index]) &&
           filter_coverage(&walk->filter, walk->view, part, index) == PASSES_ALL;
}

static bool write_spans(listing *list, json *to) {
    span_listing *self = (span_listing *)list;
    scan *walk = list->walk;

    if (!list->piece) {
        json_open_array(to, "spans");
        scan_start(walk, list->view, &list->options.filter, NO_SMOOTHING);
    }
    if (!scan_next(walk)) {
        close_span(self, to);
        json_close_array(to);
        return false;
    }
    if (scan_whole(walk) && !scan_whole(walk)->nonfinite) {
        close_span(self, to);
        return true;
    }

    /* A chunk in the middle of a span stays closed. */
    if (self->count && is_all_nonfinite(walk, walk->next_chunk - 1) &&
        is_all_nonfinite(walk, walk->next_chunk)) {
        self->count += scan_whole(walk)->count;
        return true;
    }

    scan_decode(walk);
    for (const point *at = walk->points; at < walk->points + walk->count; at++) {
        if (!point_is_nonfinite(at)) {
            close_span(self, to);
            continue;
        }
        if (!self->count++)
            self->first = *at;
        self->last = *at;
    }
    return true;
}

reply route_nonfinite(const api *from, const query *asked) {
    static const listing_layout layout = {.size = sizeof(span_listing), .write = write_spans};

    /* Only the points can say which series belong in the list, so it is paged afterwards. */
    selection suspects = selection_unpaged(&asked->which);
    suspects.only_nonfinite = true;
    listing *list =
        listing_new(&layout, listing_select(from, &suspects, &asked->points), &asked->points);

    size_t seen = 0, kept = 0;
    for (size_t i = 0; i < list->views.count; i++) {
        series_view *view = &list->views.items[i];
        if (scan_summarize(list->walk, view, &asked->points.filter).nonfinite &&
            selection_on_page(&asked->which, &seen))
            list->views.items[kept++] = *view;
        else
            series_view_free(view);
    }
    list->views.count = kept;
    return listing_reply(list);
}
