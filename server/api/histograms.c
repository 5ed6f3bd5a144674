/* /api/histograms: histograms and raw tensors, as logged or on shared bins. */
#include "api/gallery.h"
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
            contents_status status = contents_read(&self->reader, walk, i);
            if (status == CONTENTS_READ)
                histogram_widen_range(&self->reader.read.buckets, min, max);
            else if (status == CONTENTS_NO_MEMORY)
                buffer_fail(list->to.out);
            contents_release(&self->reader);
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
static void put_bins(json *to, const point *at, const histogram *built, bool is_rebinned) {
    json_open_array(to, "edges");
    for (size_t i = 0; i <= built->bins; i++) {
        double edge = built->edges[i];
        bool is_logged = !is_rebinned && (edge == built->min || edge == built->max);
        json_add_number(to, NULL, is_logged ? point_typed(at, edge) : number_from_double(edge));
    }
    json_close_array(to);

    json_open_array(to, "counts");
    for (size_t i = 0; i < built->bins; i++)
        json_add_number(to, NULL, number_from_double(built->counts[i]));
    json_close_array(to);
}

static void put_histogram(gallery *self, json *to, const histogram *built) {
    const tally *figures = &self->place->figures;

    gallery_open_item(self, to);
    json_add_figure(to, "count", figures->count);
    json_add_optional(to, "min", !built->has_no_range, point_typed(self->at, built->min));
    json_add_optional(to, "max", !built->has_no_range, point_typed(self->at, built->max));
    json_add_bool(to, "has_nonfinite", point_is_nonfinite(self->at));
    json_add_figure(to, "unbinned", figures->unbinned);
    json_add_figure(to, "nan", figures->nan);
    json_add_figure(to, "pos_inf", figures->pos_inf);
    json_add_figure(to, "neg_inf", figures->neg_inf);
    put_bins(to, self->at, built, self->list.options.bins > 0);
    json_close_object(to);
}

static void add_histogram(gallery *self, json *to, contents *read) {
    const histogram_gallery *whole = (histogram_gallery *)self;
    size_t bins = self->list.options.bins;

    if (!bins || histogram_rebin(&read->buckets, whole->low, whole->high, bins))
        put_histogram(self, to, &read->buckets);
    else
        buffer_fail(to->out);
}

static bool write_histograms(listing *list, json *to) {
    histogram_gallery *whole = (histogram_gallery *)list;
    gallery *self = &whole->shown;

    if (!gallery_next(self, to, "histograms"))
        return false;
    if (!list->piece && list->options.bins)
        choose_shared_range(whole);

    gallery_write(self, to, add_histogram);
    return true;
}

reply route_histograms(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(histogram_gallery), write_histograms,
                                          gallery_cleanup, false};
    return listing_answer(&layout, from, asked);
}
