/* /api/series: the statistics of each series. */
#include "api/listing.h"
#include "api/routes.h"
#include "query/backscan.h"

/* Of the whole range: `last=` picks among the points that count, and says nothing of these. */
static uint64_t count_superseded(listing *self) {
    point_filter filter = self->options.filter;
    series_view one = *self->view;
    uint64_t count = 0;

    filter.superseded = true;
    one.segment_count = 1;
    for (size_t i = 0; i < self->view->segment_count; i++) {
        segment_view whole = self->view->segments[i];
        whole.skip = 0;
        one.segments = &whole;
        count += scan_summarize(self->walk, &one, &filter).count;
    }
    return count;
}

static void add_ends(json *to, listing *self, const summary *sum) {
    const series_view *view = self->view;
    bool is_scalar = view->kind == KIND_SCALAR;
    located_point last = {0};
    backscan backwards;

    scan_start(self->walk, view, &self->options.filter, NO_SMOOTHING);
    bool any = scan_next_points(self->walk);
    json_add_optional(to, "first_step", any, number_from_int(any ? self->walk->points[0].step : 0));

    backscan_start(&backwards, view, &self->options.filter);
    backscan_next(&backwards, &last);
    json_add_optional(to, "last_step", any, number_from_int(last.at.step));
    json_add_optional(to, "last_time", any, number_from_double(last.at.time));
    json_add_optional(to, "last", any && is_scalar, point_value(&last.at));

    bool has_finite = is_scalar && summary_has_finite(sum);
    while (has_finite && point_is_nonfinite(&last.at)) {
        backscan_skip_nonfinite(&backwards, 1);
        has_finite = backscan_next(&backwards, &last);
    }
    json_add_optional(to, "last_finite", has_finite, point_value(&last.at));
    backscan_free(&backwards);
}

static bool write_statistics(listing *self, json *to) {
    summary sum = scan_summarize(self->walk, self->view, &self->options.filter);
    bool has_finite = summary_has_finite(&sum);
    number mean = summary_mean(&sum);

    json_add_count(to, "count", sum.count);
    json_add_count(to, "superseded", count_superseded(self));
    add_ends(to, self, &sum);
    json_add_optional(to, "min", has_finite, sum.min.value);
    json_add_optional(to, "step_of_min", has_finite, number_from_int(sum.min.step));
    json_add_optional(to, "max", has_finite, sum.max.value);
    json_add_optional(to, "step_of_max", has_finite, number_from_int(sum.max.step));
    json_add_optional(to, "mean", !isnan(number_to_double(mean)), mean);
    json_add_count(to, "nonfinite", sum.nonfinite);
    json_add_figure(to, "nan", sum.nan);
    json_add_figure(to, "pos_inf", sum.pos_inf);
    json_add_figure(to, "neg_inf", sum.neg_inf);
    if (kind_has_payload(self->view->kind) && self->view->detail)
        json_add_text(to, "detail", self->view->detail->text);
    return false;
}

reply route_series(const api *from, const query *asked) {
    static const listing_layout layout = {.size = sizeof(listing), .write = write_statistics};
    return listing_answer(&layout, from, asked);
}
