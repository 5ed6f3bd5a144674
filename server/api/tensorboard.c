/* The /data routes that say what there is, in TensorBoard's shapes: runs, tags and plugins. */
#include "api/tensorboard.h"

#include "api/listing.h"
#include "api/routes.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/version.h"

span tensorboard_plain_path(const char *path) {
    span experiment = span_of("/experiment/");
    const char *rest =
        span_starts_with(span_of(path), experiment) ? strchr(path + experiment.size, '/') : path;
    if (!rest || !span_starts_with(span_of(rest), span_of("/data/")))
        return span_of(path);

    span plain = span_of(rest);
    plain.size -= rest[plain.size - 1] == '/';
    return plain;
}

series_view_list tensorboard_series(const api *from, const selection *which) {
    series_view_list views = view_series(from->data, which);
    size_t kept = 0;

    /* Of the scalars, only those that TensorBoard does not show have a detail. */
    for (size_t i = 0; i < views.count; i++) {
        if (views.items[i].detail)
            series_view_free(&views.items[i]);
        else
            views.items[kept++] = views.items[i];
    }
    views.count = kept;
    return views;
}

static int compare_starts(const void *left, const void *right) {
    const run_view *a = left, *b = right;
    int order = COMPARE(a->times.first, b->times.first);

    return order ? order : strcmp(a->name->text, b->name->text);
}

reply route_data_runs(const api *from, const query *asked) {
    run_view_list runs = view_runs(from->data, &asked->which, clock_wall_s());
    reply answer = reply_new(TYPE_JSON, NULL);
    json to = json_into(&answer.body);

    list_sort(&runs, compare_starts);
    json_open_array(&to, NULL);
    for (size_t i = 0; i < runs.count; i++) {
        const run_view *run = &runs.items[i];
        bool has_events = run->has_last_step || time_is_known(run->times.first);
        if (has_events)
            json_add_text(&to, NULL, run->name->text);
    }
    buffer_puts(&answer.body, "]\n");
    run_views_free(&runs);
    return answer;
}

/* Each series closes its run's object, since it is freed before the next comes. */
static bool write_tag(listing *list, json *to) {
    const series_view *view = list->view;
    const series_view *next = list->index + 1 < list->views.count ? view + 1 : NULL;

    if (!list->index)
        json_open_object(to, view->run->text);
    json_open_object(to, view->tag->text);
    json_add_text(to, "displayName", "");
    json_add_text(to, "description", "");
    json_close_object(to);

    if (!next) {
        buffer_puts(to->out, "}}\n");
    } else if (strcmp(next->run->text, view->run->text) != 0) {
        json_close_object(to);
        json_open_object(to, next->run->text);
    }
    return false;
}

reply route_data_tags(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(listing), write_tag, NULL, true};
    listing *list = listing_new(&layout, tensorboard_series(from, &asked->which), &asked->points);
    reply answer = reply_new(TYPE_JSON, &list->base);

    buffer_puts(&answer.body, list->views.count ? "{" : "{}\n");
    return answer;
}

static void add_plugin(json *to, const char *name, const api *from, sample_kind kind) {
    selection which = selection_all();

    which.kinds = KIND_BIT(kind);
    series_view_list views = tensorboard_series(from, &which);
    json_open_object(to, name);
    json_add_bool(to, "enabled", views.count > 0);
    json_close_object(to);
    series_views_free(&views);
}

reply route_data_plugins(const api *from, const query *asked) {
    reply answer;
    json to = reply_open_object(&answer);

    (void)asked;
    add_plugin(&to, "scalars", from, KIND_SCALAR);
    add_plugin(&to, "histograms", from, KIND_HISTOGRAM);
    return reply_close_object(&answer);
}

static void add_logdirs(json *to, const char *key, const string_list *paths) {
    buffer joined = {0};

    for (size_t i = 0; i < paths->count; i++) {
        buffer_puts(&joined, i ? "," : "");
        text_append_clean(&joined, span_of(paths->items[i]));
    }
    json_add_text(to, key, buffer_text(&joined));
    buffer_free(&joined);
}

reply route_data_logdir(const api *from, const query *asked) {
    reply answer;
    json to = reply_open_object(&answer);

    (void)asked;
    add_logdirs(&to, "logdir", from->logdirs);
    return reply_close_object(&answer);
}

reply route_data_environment(const api *from, const query *asked) {
    char *title = text_clean(span_of(from->title ? from->title : ""));
    reply answer;
    json to = reply_open_object(&answer);

    (void)asked;
    json_add_text(&to, "version", TAILBOARD_VERSION);
    add_logdirs(&to, "data_location", from->logdirs);
    json_add_text(&to, "window_title", title);
    json_add_text(&to, "experiment_name", "");
    json_add_text(&to, "experiment_description", "");
    json_add_count(&to, "creation_time", 0);
    free(title);
    return reply_close_object(&answer);
}
