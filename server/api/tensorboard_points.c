/* The /data routes that give one series' points, spelled to the byte as TensorBoard spells them. */
#include "api/listing.h"
#include "api/python_number.h"
#include "api/routes.h"
#include "api/tensorboard.h"
#include "formats/contents.h"

typedef struct {
    listing list;
    contents_reader reader; /* for histograms */
    size_t next_in_chunk;
} point_listing;

static void put_json_number(buffer *out, number value) {
    if (isfinite(number_to_double(value)))
        python_number_print(out, value);
    else
        json_put_number(out, value);
}

/* Appends `[time, step, `. */
static void open_point(json *to, const point *at) {
    buffer *out = to->out;

    buffer_puts(out, to->needs_comma ? ", [" : "[");
    to->needs_comma = true;
    put_json_number(out, number_from_double(at->time));
    buffer_puts(out, ", ");
    number_print(out, number_from_int(at->step));
    buffer_puts(out, ", ");
}

static bool write_json_scalars(listing *list, json *to) {
    buffer *out = to->out;

    if (!scan_next_points(list->walk)) {
        buffer_putc(out, ']');
        return false;
    }

    for (size_t i = 0; i < list->walk->count; i++) {
        open_point(to, &list->walk->points[i]);
        put_json_number(out, point_value(&list->walk->points[i]));
        buffer_putc(out, ']');
    }
    return true;
}

static bool write_csv_scalars(listing *list, json *to) {
    buffer *out = to->out;

    if (!scan_next_points(list->walk))
        return false;

    for (size_t i = 0; i < list->walk->count; i++) {
        const point *at = &list->walk->points[i];
        python_number_print(out, number_from_double(at->time));
        buffer_putc(out, ',');
        number_print(out, number_from_int(at->step));
        buffer_putc(out, ',');
        python_number_print(out, point_value(at));
        buffer_puts(out, "\r\n");
    }
    return true;
}

static void put_bucket(buffer *out, size_t index, double left, double right, double count) {
    buffer_puts(out, index ? ", [" : "[");
    put_json_number(out, number_from_double(left));
    buffer_puts(out, ", ");
    put_json_number(out, number_from_double(right));
    buffer_puts(out, ", ");
    put_json_number(out, number_from_double(count));
    buffer_putc(out, ']');
}

static void put_buckets(buffer *out, const histogram *built) {
    for (size_t i = 0; i < built->bins; i++)
        put_bucket(out, i, built->edges[i], built->right_edges[i], built->counts[i]);
}

/* One histogram a piece. The shape has no place for an error, so one whose file has changed since
 * it was read is left out, as it will be once the change is noticed.
 */
static bool write_histograms(listing *list, json *to) {
    point_listing *self = (point_listing *)list;
    scan *walk = list->walk;
    buffer *out = to->out;

    if (!self->next_in_chunk && !scan_next_points(walk)) {
        buffer_putc(out, ']');
        return false;
    }

    contents_status status = contents_read(&self->reader, walk, self->next_in_chunk);
    if (status == CONTENTS_READ) {
        open_point(to, &walk->points[self->next_in_chunk]);
        buffer_putc(out, '[');
        put_buckets(out, &self->reader.read.buckets);
        buffer_puts(out, "]]");
    } else if (status == CONTENTS_NO_MEMORY) {
        buffer_fail(out);
    }
    contents_release(&self->reader);
    self->next_in_chunk = (self->next_in_chunk + 1) % walk->count;
    return true;
}

static void cleanup(listing *list) {
    contents_reader_free(&((point_listing *)list)->reader);
}

static reply answer_with(const listing_layout *layout, const char *type, const char *opening,
                         const api *from, const query *asked) {
    series_view_list views = tensorboard_series(from, &asked->which);

    if (!views.count) {
        series_views_free(&views);
        return reply_error(STATUS_NOT_FOUND, "no plugin claims the tag \"%s\"; see /api/series",
                           asked->which.tags.names.items[0]);
    }

    listing *list = listing_new(layout, views, &asked->points);
    reply answer = reply_new(type, &list->base);
    scan_start(list->walk, &list->views.items[0], &list->options.filter, NO_SMOOTHING);
    buffer_puts(&answer.body, opening);
    return answer;
}

reply route_data_scalars(const api *from, const query *asked) {
    static const listing_layout as_json = {sizeof(listing), write_json_scalars, NULL, true};
    static const listing_layout as_csv = {sizeof(listing), write_csv_scalars, NULL, true};

    if (asked->points.format == FORMAT_CSV)
        return answer_with(&as_csv, TYPE_CSV, "Wall time,Step,Value\r\n", from, asked);
    return answer_with(&as_json, TYPE_JSON, "[", from, asked);
}

reply route_data_histograms(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(point_listing), write_histograms, cleanup, true};
    return answer_with(&layout, TYPE_JSON, "[", from, asked);
}
