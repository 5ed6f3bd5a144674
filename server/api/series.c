/* /api/series: the statistics of each series. */
#include "api/json.h"
#include "api/listing.h"
#include "api/routes.h"
#include "store/backscan.h"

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

static void add_ends(cJSON *entry, listing *self, const summary *sum) {
    const series_view *view = self->view;
    bool is_scalar = view->kind == KIND_SCALAR;
    located_point last = {0};
    backscan backwards;

    scan_start(self->walk, view, &self->options.filter, NO_SMOOTHING);
    bool any = scan_next_points(self->walk);
    json_add_optional(entry, "first_step", any,
                      number_from_int(any ? self->walk->points[0].step : 0));

    backscan_start(&backwards, view, &self->options.filter);
    backscan_next(&backwards, &last);
    json_add_optional(entry, "last_step", any, number_from_int(last.at.step));
    json_add_optional(entry, "last_time", any, number_from_double(last.at.time));
    json_add_optional(entry, "last", any && is_scalar, point_value(&last.at));

    bool has_finite = is_scalar && summary_has_finite(sum);
    while (has_finite && point_is_nonfinite(&last.at))
        has_finite = backscan_next(&backwards, &last);
    json_add_optional(entry, "last_finite", has_finite, point_value(&last.at));
    backscan_free(&backwards);
}

static bool write_statistics(listing *self, buffer *out) {
    summary sum = scan_summarize(self->walk, self->view, &self->options.filter);
    bool has_finite = summary_has_finite(&sum);
    number mean = summary_mean(&sum);
    cJSON *entry = cJSON_CreateObject();

    json_add_count(entry, "count", sum.count);
    json_add_count(entry, "superseded", count_superseded(self));
    add_ends(entry, self, &sum);
    json_add_optional(entry, "min", has_finite, sum.min.value);
    json_add_optional(entry, "step_of_min", has_finite, number_from_int(sum.min.step));
    json_add_optional(entry, "max", has_finite, sum.max.value);
    json_add_optional(entry, "step_of_max", has_finite, number_from_int(sum.max.step));
    json_add_optional(entry, "mean", !isnan(number_to_double(mean)), mean);
    json_add_count(entry, "nonfinite", sum.nonfinite);
    json_add_figure(entry, "nan", sum.nan);
    json_add_figure(entry, "pos_inf", sum.pos_inf);
    json_add_figure(entry, "neg_inf", sum.neg_inf);
    if (self->view->kind == KIND_OTHER && self->view->detail)
        json_add_text(entry, "detail", self->view->detail->text);

    json_print_members(out, entry);
    return false;
}

reply route_series(const api *from, const query *asked) {
    static const listing_format format = {.size = sizeof(listing), .write = write_statistics};
    return listing_answer(&format, from, asked);
}
