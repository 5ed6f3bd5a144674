/* /api/nonfinite: the unbroken stretches of non-finite points. */
#include "api/json.h"
#include "api/listing.h"
#include "api/routes.h"

typedef struct {
    listing list;
    point first, last;
    uint64_t count; /* 0 between stretches */
} span_listing;

static void close_span(span_listing *self, buffer *out) {
    if (!self->count)
        return;

    cJSON *item = cJSON_CreateObject();
    json_add_number(item, "first_step", number_from_int(self->first.step));
    json_add_number(item, "last_step", number_from_int(self->last.step));
    json_add_number(item, "first_time", number_from_double(self->first.time));
    json_add_number(item, "last_time", number_from_double(self->last.time));
    json_add_count(item, "count", self->count);
    listing_separate(&self->list, out);
    json_print(out, item);
    self->count = 0;
}

static bool write_spans(listing *list, buffer *out) {
    span_listing *self = (span_listing *)list;
    scan *walk = list->walk;

    if (!list->piece) {
        listing_open_array(list, out, "spans");
        scan_start(walk, list->view, &list->options.filter, NO_SMOOTHING);
    }
    if (!scan_next(walk)) {
        close_span(self, out);
        buffer_putc(out, ']');
        return false;
    }
    if (scan_whole(walk) && !scan_whole(walk)->nonfinite) {
        close_span(self, out);
        return true;
    }

    scan_decode(walk);
    for (const point *at = walk->points; at < walk->points + walk->count; at++) {
        if (!point_is_nonfinite(at)) {
            close_span(self, out);
            continue;
        }
        if (!self->count++)
            self->first = *at;
        self->last = *at;
    }
    return true;
}

reply route_nonfinite(const api *from, const query *asked) {
    static const listing_format format = {.size = sizeof(span_listing), .write = write_spans};

    /* Only the points can say which series belong in the list, so it is paged afterwards. */
    selection suspects = selection_unpaged(&asked->which);
    suspects.only_nonfinite = true;
    listing *list =
        listing_new(&format, listing_select(from, &suspects, &asked->points), &asked->points);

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
