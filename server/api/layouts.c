/* /api/layouts: the charts that a training has asked for, as TensorBoard's custom scalars. */
#include "api/gallery.h"
#include "api/routes.h"

static void add_span(json *to, const char *key, span text) {
    json_add_lines(to, key, &text, 1);
}

static void add_chart(json *to, const custom_chart *chart) {
    json_open_object(to, NULL);
    add_span(to, "title", chart->title);

    json_open_array(to, "tags");
    for (size_t i = 0; i < chart->pattern_count; i++)
        add_span(to, NULL, chart->patterns[i]);
    json_close_array(to);

    json_open_array(to, "margins");
    for (size_t i = 0; i < chart->margin_count; i++) {
        json_open_object(to, NULL);
        add_span(to, "value", chart->margins[i].value);
        add_span(to, "lower", chart->margins[i].lower);
        add_span(to, "upper", chart->margins[i].upper);
        json_close_object(to);
    }
    json_close_array(to);
    json_close_object(to);
}

static void add_category(json *to, const chart_category *category) {
    json_open_object(to, NULL);
    add_span(to, "title", category->title);
    json_add_bool(to, "closed", category->is_closed);

    json_open_array(to, "charts");
    for (size_t i = 0; i < category->chart_count; i++)
        add_chart(to, &category->charts[i]);
    json_close_array(to);
    json_close_object(to);
}

static void add_layout(gallery *self, json *to, contents *read) {
    gallery_open_item(self, to);
    json_open_array(to, "categories");
    for (size_t i = 0; i < read->charts.category_count; i++)
        add_category(to, &read->charts.categories[i]);
    json_close_array(to);
    json_close_object(to);
}

static bool write_layouts(listing *list, json *to) {
    gallery *self = (gallery *)list;
    if (!gallery_next(self, to, "layouts"))
        return false;

    gallery_write(self, to, add_layout);
    return true;
}

reply route_layouts(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(gallery), write_layouts, gallery_cleanup, false};
    return listing_answer(&layout, from, asked);
}
