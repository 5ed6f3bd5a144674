#include "api/listing.h"

#include "base/memory.h"
#include "query/backscan.h"
#include "query/smoothing.h"

series_view_list listing_select(const api *from, const selection *which,
                                const point_options *options) {
    selection chosen = *which;
    chosen.may_join = !options->split;
    series_view_list views = view_series(from->data, &chosen);

    for (size_t i = 0; options->has_last && i < views.count; i++)
        backscan_keep_newest(&views.items[i], &options->filter, options->last);
    if (options->split)
        series_views_split(&views);

    /* A trail is kept for other requests, so it must be one of the whole series. */
    bool has_trails = options->smoothing != NO_SMOOTHING && !options->split && !options->has_last &&
                      !options->filter.superseded;
    for (size_t i = 0; has_trails && i < views.count; i++)
        smoothing_prepare(from->data, &views.items[i], options->smoothing);
    return views;
}

static void open_entry(const listing *self, json *to) {
    json_open_object(to, NULL);
    json_add_text(to, "run", self->view->run->text);
    json_add_text(to, "tag", self->view->tag->text);
    json_add_text(to, "kind", kind_name(self->view->kind));
    if (self->options.split)
        json_add_count(to, "segment", self->view->first_segment_number);
}

static bool next_piece(stream *base, buffer *out) {
    listing *self = (listing *)base;
    bool is_wrapped = !self->layout->is_bare;

    self->to.out = out;
    if (self->index == self->views.count) {
        buffer_puts(out, is_wrapped ? "]}\n" : "");
        return false;
    }

    self->view = &self->views.items[self->index];
    if (!self->piece && is_wrapped)
        open_entry(self, &self->to);
    if (self->layout->write(self, &self->to)) {
        self->piece++;
        return true;
    }

    if (is_wrapped)
        json_close_object(&self->to);
    series_view_free(&self->views.items[self->index++]);
    self->piece = 0;
    return true;
}

static void listing_free(stream *base) {
    listing *self = (listing *)base;

    if (self->layout->cleanup)
        self->layout->cleanup(self);
    series_views_free(&self->views);
    free(self->walk);
    free(self);
}

static size_t bytes_of_views(const series_view_list *views) {
    enum { BLOCK_OVERHEAD = 24 }; /* what malloc adds to a small block, at most */
    size_t bytes = views->count * (sizeof *views->items + BLOCK_OVERHEAD);

    for (size_t v = 0; v < views->count; v++) {
        const series_view *view = &views->items[v];
        for (size_t i = 0; i < view->segment_count; i++)
            bytes += sizeof(segment_view) + BLOCK_OVERHEAD +
                     view->segments[i].chunk_count * sizeof(chunk *);
    }
    return bytes;
}

listing *listing_new(const listing_layout *layout, series_view_list views,
                     const point_options *options) {
    listing *self = must_zalloc(1, layout->size);

    *self = (listing){
        .base = {.next = next_piece, .free = listing_free, .held_bytes = bytes_of_views(&views)},
        .layout = layout,
        .options = *options,
        .views = views,
        .walk = scan_new()};
    return self;
}

reply listing_reply(listing *self) {
    reply answer = reply_new(TYPE_JSON, &self->base);

    buffer_puts(&answer.body, "{\"series\":[");
    return answer;
}

reply listing_answer(const listing_layout *layout, const api *from, const query *asked) {
    series_view_list views = listing_select(from, &asked->which, &asked->points);
    return listing_reply(listing_new(layout, views, &asked->points));
}
