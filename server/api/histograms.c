/* /api/histograms: histograms and raw tensors, as logged or on shared bins. */
#include "api/gallery.h"
#include "api/json.h"
#include "api/routes.h"

/* The range of a series' shared bins: what the client gave, or else what its finite values span. */
static void shared_range(const gallery *self, double *low, double *high) {
    const point_options *options = &self->list.options;
    bool has_finite = summary_has_finite(&self->figures);
    double min = has_finite ? number_to_double(self->figures.min.value) : 0;
    double max = has_finite ? number_to_double(self->figures.max.value) : 0;

    *low = isnan(options->low) ? fmin(min, options->high) : options->low;
    *high = isnan(options->high) ? fmax(max, *low) : options->high;
}

static void put_array(buffer *out, const char *key, const double *values, size_t count) {
    buffer_printf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        if (i)
            buffer_putc(out, ',');
        json_put_number(out, number_from_double(values[i]));
    }
    buffer_putc(out, ']');
}

/* A tensor with no finite value has no min or max, but a writer's NaN is passed on as it is. */
static void add_extreme(cJSON *item, const gallery *self, const char *key, double value) {
    bool is_known = self->list.view->kind == KIND_HISTOGRAM || !isnan(value);
    json_add_optional(item, key, is_known, point_typed(self->at, value));
}

static void put_histogram(gallery *self, buffer *out, const histogram *built) {
    const tally *figures = &self->place->figures;
    cJSON *item = gallery_item(self);

    json_add_figure(item, "count", figures->count);
    add_extreme(item, self, "min", built->min);
    add_extreme(item, self, "max", built->max);
    json_add_bool(item, "has_nonfinite", point_is_nonfinite(self->at));
    json_add_figure(item, "unbinned", figures->unbinned);
    json_add_figure(item, "nan", figures->nan);
    json_add_figure(item, "pos_inf", figures->pos_inf);
    json_add_figure(item, "neg_inf", figures->neg_inf);

    listing_separate(&self->list, out);
    json_print_open(out, item);
    put_array(out, "edges", built->edges, built->bins + 1);
    put_array(out, "counts", built->counts, built->bins);
    buffer_putc(out, '}');
}

static bool write_histograms(listing *list, buffer *out) {
    gallery *self = (gallery *)list;
    if (!gallery_next(self, out, "histograms"))
        return false;

    const Tf__Value *message = gallery_read(self);
    histogram built = {0};
    bool is_built = message && sample_histogram(message, list->view->kind, &built);
    if (is_built && list->options.bins) {
        double low, high;
        shared_range(self, &low, &high);
        is_built = histogram_rebin(&built, low, high, list->options.bins);
    }

    if (is_built)
        put_histogram(self, out, &built);
    else
        gallery_put_unreadable(self, out);
    histogram_free(&built);
    return true;
}

reply route_histograms(const api *from, const query *asked) {
    static const listing_format format = {sizeof(gallery), write_histograms, gallery_cleanup,
                                          false};
    return listing_answer(&format, from, asked);
}
