#include "api/api.h"

#include "api/names.h"
#include "api/routes.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    LISTS = TAKES_PARTIAL | TAKES_NAMES | TAKES_LIST,
    POINTS = LISTS | TAKES_POINTS,
    DISTRIBUTIONS = KIND_BIT(KIND_HISTOGRAM) | KIND_BIT(KIND_TENSOR),
};

typedef struct {
    const char *path;
    route_handler *handle;
    unsigned takes;
    unsigned kinds; /* of the series that it serves; 0 if it serves none, and so never waits */
} route;

static const route routes[] = {
    {"/api/status", route_status, TAKES_PARTIAL, 0},
    {"/api/events", route_events, TAKES_PARTIAL, 0},
    {"/api/health", route_health, LISTS | TAKES_FAIL, ALL_KINDS},
    {"/api/runs", route_runs, LISTS, ALL_KINDS},
    {"/api/tags", route_tags, LISTS, ALL_KINDS},
    {"/api/series", route_series, POINTS, ALL_KINDS},
    {"/api/nonfinite", route_nonfinite, POINTS, ALL_KINDS},
    {"/api/scalars", route_scalars, POINTS | TAKES_CURVES, KIND_BIT(KIND_SCALAR)},
    {"/api/histograms", route_histograms, POINTS | TAKES_STEPS | TAKES_BINS, DISTRIBUTIONS},
    {"/api/texts", route_texts, POINTS | TAKES_STEPS, KIND_BIT(KIND_TEXT)},
    {"/api/images", route_images, POINTS | TAKES_STEPS, KIND_BIT(KIND_IMAGE)},
    {"/api/image", route_image, TAKES_PARTIAL | TAKES_NAMES | TAKES_ID, KIND_BIT(KIND_IMAGE)},
};

void request_add_parameter(request *asked, span name, span value) {
    /* A stray "&" is no parameter. */
    if (name.size || value.size)
        *list_add(&asked->parameters) = (parameter){text_clean(name), text_clean(value)};
}

void request_free(request *asked) {
    for (size_t i = 0; i < asked->parameters.count; i++) {
        free(asked->parameters.items[i].name);
        free(asked->parameters.items[i].value);
    }
    list_free(&asked->parameters);
}

static reply no_such_route(const char *path) {
    string_list paths = {0};
    buffer nearest = {0};
    char *clean = text_clean(span_of(path));

    for (size_t i = 0; i < COUNT_OF(routes); i++)
        *list_add(&paths) = routes[i].path;
    names_suggest(&nearest, clean, &paths);

    reply answer =
        reply_error(STATUS_NOT_FOUND, "no route is named \"%s\"%s", clean, buffer_text(&nearest));
    list_free(&paths);
    buffer_free(&nearest);
    free(clean);
    return answer;
}

static reply answer_route(const api *from, const route *chosen, const request *asked) {
    buffer problem = {0};
    query parsed;
    reply answer;
    bool is_valid = query_parse(&parsed, asked, chosen->takes, &problem);

    parsed.which.kinds = chosen->kinds;
    if (!is_valid)
        answer = reply_error(STATUS_BAD_REQUEST, "%s", buffer_text(&problem));
    else if (chosen->kinds && !parsed.partial && !store_wait_loaded(from->data))
        answer = reply_error(STATUS_UNAVAILABLE, "the server is stopping");
    else if (!names_check(from->data, &parsed.which, &problem))
        answer = reply_error(STATUS_NOT_FOUND, "%s", buffer_text(&problem));
    else
        answer = chosen->handle(from, &parsed);

    query_free(&parsed);
    buffer_free(&problem);
    return answer;
}

reply api_answer(const api *from, const request *asked) {
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(routes[i].path, asked->path) == 0)
            return answer_route(from, &routes[i], asked);
    }
    return no_such_route(asked->path);
}
