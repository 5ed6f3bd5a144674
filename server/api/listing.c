#include "api/listing.h"

#include "api/json.h"
#include "base/memory.h"
#include "store/backscan.h"

series_view_list listing_select(const api *from, const selection *which,
                                const point_options *options) {
    series_view_list views = view_series(from->data, which);

    for (size_t i = 0; options->has_last && i < views.count; i++)
        backscan_keep_newest(&views.items[i], &options->filter, options->last);
    if (options->split)
        series_views_split(&views);
    return views;
}

static void open_entry(const listing *self, buffer *out) {
    cJSON *entry = cJSON_CreateObject();

    json_add_text(entry, "run", self->view->run->text);
    json_add_text(entry, "tag", self->view->tag->text);
    json_add_text(entry, "kind", sample_kind_name(self->view->kind));
    if (self->options.split)
        json_add_count(entry, "segment", self->view->first_segment_number);
    buffer_puts(out, self->index ? "," : "");
    json_print_open(out, entry);
}

static bool next_piece(stream *base, buffer *out) {
    listing *self = (listing *)base;
    bool is_json = !self->format->is_bare;

    if (self->index == self->views.count) {
        buffer_puts(out, is_json ? "]}\n" : "");
        return false;
    }

    self->view = &self->views.items[self->index];
    if (!self->piece && is_json)
        open_entry(self, out);
    if (self->format->write(self, out)) {
        self->piece++;
        return true;
    }

    buffer_puts(out, is_json ? "}" : "");
    series_view_free(&self->views.items[self->index++]);
    self->piece = 0;
    return true;
}

static void listing_free(stream *base) {
    listing *self = (listing *)base;

    if (self->format->cleanup)
        self->format->cleanup(self);
    series_views_free(&self->views);
    free(self->walk);
    free(self);
}

listing *listing_new(const listing_format *format, series_view_list views,
                     const point_options *options) {
    listing *self = must_zalloc(1, format->size);

    *self = (listing){.base = {next_piece, listing_free, false},
                      .format = format,
                      .options = *options,
                      .views = views,
                      .walk = scan_new()};
    return self;
}

reply listing_reply(listing *self) {
    reply answer = {.status = STATUS_OK, .content_type = TYPE_JSON, .rest = &self->base};

    buffer_puts(&answer.body, "{\"series\":[");
    return answer;
}

reply listing_answer(const listing_format *format, const api *from, const query *asked) {
    series_view_list views = listing_select(from, &asked->which, &asked->points);
    return listing_reply(listing_new(format, views, &asked->points));
}

void listing_open_array(listing *self, buffer *out, const char *key) {
    bool is_first_member = out->size && out->data[out->size - 1] == '{';

    buffer_printf(out, "%s\"%s\":[", is_first_member ? "" : ",", key);
    self->needs_comma = false;
}
