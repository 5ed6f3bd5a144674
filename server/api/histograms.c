/* /api/histograms: histograms and raw tensors, as logged or on shared bins. */
#include "api/gallery.h"
#include "api/json.h"
#include "api/routes.h"

typedef struct {
    gallery shown;
    double low, high; /* of the series' shared bins */
} histogram_gallery;

/* Where every histogram holds an infinity, as masked attention scores do, only their buckets say
 * where the finite values lie.
 */
static void read_finite_range(gallery *self, double *min, double *max) {
    const listing *list = &self->list;
    scan *walk = scan_new();

    for (scan_start(walk, list->view, &list->options.filter, NO_SMOOTHING);
         scan_next_points(walk);) {
        for (size_t i = 0; i < walk->count; i++) {
            const Tf__Value *message = contents_read(&self->contents, list->view, walk->part,
                                                     &walk->points[i], &walk->payloads[i]);
            histogram built = {0};
            if (message && sample_histogram(message, list->view->kind, &built))
                histogram_widen_range(&built, min, max);
            histogram_free(&built);
        }
    }
    free(walk);
}

/* What the client gave, or else what the series' finite values span. */
static void choose_shared_range(histogram_gallery *self) {
    const point_options *options = &self->shown.list.options;
    const summary *figures = &self->shown.figures;
    double min = NAN, max = NAN;

    if (summary_has_finite(figures)) {
        min = number_to_double(figures->min.value);
        max = number_to_double(figures->max.value);
    } else if (isnan(options->low) || isnan(options->high)) {
        read_finite_range(&self->shown, &min, &max);
    }
    if (isnan(min))
        min = max = 0;

    self->low = isnan(options->low) ? fmin(min, options->high) : options->low;
    self->high = isnan(options->high) ? fmax(max, self->low) : options->high;
}

/* An edge that is the min or the max prints as that does. */
static void put_bins(buffer *out, const point *at, const histogram *built, bool is_rebinned) {
    buffer_puts(out, ",\"edges\":[");
    for (size_t i = 0; i <= built->bins; i++) {
        double edge = built->edges[i];
        bool is_logged = !is_rebinned && (edge == built->min || edge == built->max);
        buffer_puts(out, i ? "," : "");
        json_put_number(out, is_logged ? point_typed(at, edge) : number_from_double(edge));
    }

    buffer_puts(out, "],\"counts\":[");
    for (size_t i = 0; i < built->bins; i++) {
        buffer_puts(out, i ? "," : "");
        json_put_number(out, number_from_double(built->counts[i]));
    }
    buffer_putc(out, ']');
}

static void put_histogram(gallery *self, buffer *out, const histogram *built) {
    const tally *figures = &self->place->figures;
    cJSON *item = gallery_item(self);

    json_add_figure(item, "count", figures->count);
    json_add_optional(item, "min", !built->has_no_range, point_typed(self->at, built->min));
    json_add_optional(item, "max", !built->has_no_range, point_typed(self->at, built->max));
    json_add_bool(item, "has_nonfinite", point_is_nonfinite(self->at));
    json_add_figure(item, "unbinned", figures->unbinned);
    json_add_figure(item, "nan", figures->nan);
    json_add_figure(item, "pos_inf", figures->pos_inf);
    json_add_figure(item, "neg_inf", figures->neg_inf);

    listing_separate(&self->list, out);
    json_print_open(out, item);
    put_bins(out, self->at, built, self->list.options.bins > 0);
    buffer_putc(out, '}');
}

static bool write_histograms(listing *list, buffer *out) {
    histogram_gallery *whole = (histogram_gallery *)list;
    gallery *self = &whole->shown;

    if (!gallery_next(self, out, "histograms"))
        return false;
    if (!list->piece && list->options.bins)
        choose_shared_range(whole);

    const Tf__Value *message = gallery_read(self);
    histogram built = {0};
    bool is_built = message && sample_histogram(message, list->view->kind, &built);
    if (is_built && list->options.bins)
        is_built = histogram_rebin(&built, whole->low, whole->high, list->options.bins);

    if (is_built)
        put_histogram(self, out, &built);
    else
        gallery_put_unreadable(self, out);
    histogram_free(&built);
    return true;
}

reply route_histograms(const api *from, const query *asked) {
    static const listing_format format = {sizeof(histogram_gallery), write_histograms,
                                          gallery_cleanup, false};
    return listing_answer(&format, from, asked);
}
