/* The /data routes that say what there is, in TensorBoard's shapes: runs, tags and plugins. */
#include "api/tensorboard.h"

#include "api/json.h"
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

    /* Of the scalars, only a tensor that no plugin claims has a detail. */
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
    run_view_list runs = view_runs(from->data, &asked->which, false, clock_wall_s());
    cJSON *names = cJSON_CreateArray();

    list_sort(&runs, compare_starts);
    for (size_t i = 0; i < runs.count; i++) {
        const run_view *run = &runs.items[i];
        bool has_events = run->has_last_step || time_is_known(run->times.first);
        if (has_events)
            json_add_text(names, NULL, run->name->text);
    }
    run_views_free(&runs);
    return reply_json(STATUS_OK, names);
}

static void put_key(buffer *out, const label *name) {
    json_print(out, cJSON_CreateString(name->text));
    buffer_putc(out, ':');
}

/* Each series closes its run's object, and opens the next, since it is freed before the next comes.
 */
static bool write_tag(listing *list, buffer *out) {
    const series_view *view = list->view;
    const series_view *next = list->index + 1 < list->views.count ? view + 1 : NULL;

    put_key(out, view->tag);
    buffer_puts(out, "{\"displayName\":\"\",\"description\":\"\"}");
    if (!next) {
        buffer_puts(out, "}}\n");
    } else if (strcmp(next->run->text, view->run->text) == 0) {
        buffer_putc(out, ',');
    } else {
        buffer_puts(out, "},");
        put_key(out, next->run);
        buffer_putc(out, '{');
    }
    return false;
}

reply route_data_tags(const api *from, const query *asked) {
    static const listing_format format = {sizeof(listing), write_tag, NULL, true};
    listing *list = listing_new(&format, tensorboard_series(from, &asked->which), &asked->points);
    reply answer = {.status = STATUS_OK, .content_type = TYPE_JSON, .rest = &list->base};

    buffer_putc(&answer.body, '{');
    if (list->views.count)
        put_key(&answer.body, list->views.items[0].run);
    buffer_puts(&answer.body, list->views.count ? "{" : "}\n");
    return answer;
}

static void add_plugin(cJSON *tree, const char *name, const api *from, sample_kind kind) {
    selection which = selection_all();

    which.kinds = KIND_BIT(kind);
    series_view_list views = tensorboard_series(from, &which);
    json_add_bool(json_add(tree, name, cJSON_CreateObject()), "enabled", views.count > 0);
    series_views_free(&views);
}

reply route_data_plugins(const api *from, const query *asked) {
    cJSON *tree = cJSON_CreateObject();

    (void)asked;
    add_plugin(tree, "scalars", from, KIND_SCALAR);
    add_plugin(tree, "histograms", from, KIND_HISTOGRAM);
    return reply_json(STATUS_OK, tree);
}

static void add_logdirs(cJSON *tree, const char *key, const string_list *paths) {
    buffer joined = {0};

    for (size_t i = 0; i < paths->count; i++) {
        buffer_puts(&joined, i ? "," : "");
        text_append_clean(&joined, span_of(paths->items[i]));
    }
    json_add_text(tree, key, buffer_text(&joined));
    buffer_free(&joined);
}

reply route_data_logdir(const api *from, const query *asked) {
    cJSON *tree = cJSON_CreateObject();

    (void)asked;
    add_logdirs(tree, "logdir", from->logdirs);
    return reply_json(STATUS_OK, tree);
}

reply route_data_environment(const api *from, const query *asked) {
    char *title = text_clean(span_of(from->title ? from->title : ""));
    cJSON *tree = cJSON_CreateObject();

    (void)asked;
    json_add_text(tree, "version", TAILBOARD_VERSION);
    add_logdirs(tree, "data_location", from->logdirs);
    json_add_text(tree, "window_title", title);
    json_add_text(tree, "experiment_name", "");
    json_add_text(tree, "experiment_description", "");
    json_add_count(tree, "creation_time", 0);
    free(title);
    return reply_json(STATUS_OK, tree);
}
