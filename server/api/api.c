#include "api/api.h"

#include "api/names.h"
#include "api/routes.h"
#include "api/tensorboard.h"
#include "base/memory.h"
#include "base/spelling.h"
#include "base/text.h"

enum {
    LISTS = TAKES_PARTIAL | TAKES_NAMES | TAKES_LIST,
    POINTS = LISTS | TAKES_POINTS,
    ONE_SERIES = TAKES_ANYTHING | TAKES_ONE_SERIES,

    /* Stands for the kinds that name the route in their table. */
    OWN_KINDS = KIND_BIT(KIND_COUNT),
};

/* What a route's answer depends on. */
typedef enum {
    READS_NOTHING,
    READS_COUNTERS,   /* of everything, as they stand: it never waits */
    READS_GAUGES,     /* whole runs, once they are loaded: it never waits */
    READS_RUNS,       /* whole runs, since any tag can show a restart */
    READS_ALL_SERIES, /* whole runs, and the points of all their series */
    READS_SERIES,     /* the chosen series alone */
    READS_CONTENTS,   /* those, and what their points left in the logs */
} route_reads;

static const api_work WORK_OF[] = {[READS_GAUGES] = WORK_SERIES,
                                   [READS_RUNS] = WORK_RUNS,
                                   [READS_ALL_SERIES] = WORK_SERIES,
                                   [READS_SERIES] = WORK_SERIES,
                                   [READS_CONTENTS] = WORK_CONTENTS};

typedef struct {
    const char *path;
    route_handler *handle;
    unsigned takes;
    unsigned kinds; /* of the series that it serves */
    route_reads reads;
} route;

static const route routes[] = {
    {"/api/openapi.json", route_openapi, TAKES_PARTIAL, 0, READS_NOTHING},
    {"/api/events", route_events, TAKES_PARTIAL, 0, READS_NOTHING},
    {"/api/status", route_status, TAKES_PARTIAL, 0, READS_COUNTERS},
    {"/metrics", route_metrics, LISTS, ALL_KINDS, READS_GAUGES},
    {"/api/health", route_health, LISTS | TAKES_FAIL, ALL_KINDS, READS_RUNS},
    {"/api/runs", route_runs, LISTS, ALL_KINDS, READS_RUNS},
    {"/api/layers", route_layers, LISTS, ALL_KINDS, READS_ALL_SERIES},
    {"/api/console", route_console, TAKES_PARTIAL | TAKES_NAMES, ALL_KINDS, READS_RUNS},
    {"/api/tags", route_tags, LISTS | TAKES_TOP, ALL_KINDS, READS_SERIES},
    {"/api/series", route_series, POINTS, ALL_KINDS, READS_SERIES},
    {"/api/steps", route_steps, POINTS, ALL_KINDS, READS_SERIES},
    {"/api/nonfinite", route_nonfinite, POINTS, ALL_KINDS, READS_SERIES},
    {"/api/scalars", route_scalars, POINTS | TAKES_CURVES, OWN_KINDS, READS_SERIES},
    {"/api/histograms", route_histograms, POINTS | TAKES_STEPS | TAKES_BINS, OWN_KINDS,
     READS_CONTENTS},
    {"/api/texts", route_texts, POINTS | TAKES_STEPS, OWN_KINDS, READS_CONTENTS},
    {"/api/images", route_images, POINTS | TAKES_STEPS, OWN_KINDS, READS_SERIES},
    {"/api/image", route_image, TAKES_PARTIAL | TAKES_NAMES | TAKES_ID, KIND_BIT(KIND_IMAGE),
     READS_CONTENTS},
    {"/api/audio", route_audio, POINTS | TAKES_STEPS, OWN_KINDS, READS_CONTENTS},
    {"/api/clip", route_clip, TAKES_PARTIAL | TAKES_NAMES | TAKES_ID, KIND_BIT(KIND_AUDIO),
     READS_CONTENTS},
    {"/api/pr_curves", route_pr_curves, POINTS | TAKES_STEPS, OWN_KINDS, READS_CONTENTS},
    {"/api/layouts", route_layouts, POINTS | TAKES_STEPS, OWN_KINDS, READS_CONTENTS},

    {"/data/logdir", route_data_logdir, TAKES_ANYTHING, 0, READS_NOTHING},
    {"/data/environment", route_data_environment, TAKES_ANYTHING, 0, READS_NOTHING},
    {"/data/plugins_listing", route_data_plugins, TAKES_ANYTHING, 0, READS_SERIES},
    {"/data/runs", route_data_runs, TAKES_ANYTHING, ALL_KINDS, READS_RUNS},
    {"/data/plugin/scalars/tags", route_data_tags, TAKES_ANYTHING, KIND_BIT(KIND_SCALAR),
     READS_SERIES},
    {"/data/plugin/scalars/scalars", route_data_scalars, ONE_SERIES, KIND_BIT(KIND_SCALAR),
     READS_SERIES},
    {"/data/plugin/histograms/tags", route_data_tags, TAKES_ANYTHING, KIND_BIT(KIND_HISTOGRAM),
     READS_SERIES},
    {"/data/plugin/histograms/histograms", route_data_histograms, ONE_SERIES,
     KIND_BIT(KIND_HISTOGRAM), READS_CONTENTS},
};

static const route *find_route(const char *path) {
    span wanted = tensorboard_plain_path(path);

    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (span_equal(span_of(routes[i].path), wanted))
            return &routes[i];
    }
    return NULL;
}

bool api_needs_logs(const request *asked, selection *needed) {
    const route *chosen = find_route(asked->path);
    buffer problem = {0};
    query parsed = {0};
    bool is_valid = chosen && query_parse(&parsed, asked, chosen->takes, &problem);

    *needed = parsed.which;
    if (is_valid && chosen->reads < READS_SERIES)
        name_filter_free(&needed->tags);
    buffer_free(&problem);
    return is_valid && chosen->reads != READS_NOTHING;
}

static reply no_such_route(const char *path) {
    string_list paths = {0};
    buffer nearest = {0};
    char *clean = text_clean(span_of(path));

    for (size_t i = 0; i < COUNT_OF(routes); i++)
        *list_add(&paths) = routes[i].path;
    spelling_suggest(&nearest, clean, &paths);

    reply answer =
        reply_error(STATUS_NOT_FOUND, "no route is named \"%s\"%s", clean, buffer_text(&nearest));
    list_free(&paths);
    buffer_free(&nearest);
    free(clean);
    return answer;
}

static bool waits_for_load(const route *chosen, const query *parsed) {
    return chosen->reads >= READS_RUNS && !parsed->partial;
}

api_work api_await(const api *from, const request *asked) {
    const route *chosen = find_route(asked->path);
    buffer problem = {0};
    query parsed = {0};
    bool is_valid = chosen && query_parse(&parsed, asked, chosen->takes, &problem);

    if (is_valid && waits_for_load(chosen, &parsed))
        store_wait_loaded(from->data, INFINITY);
    query_free(&parsed);
    buffer_free(&problem);
    return is_valid ? WORK_OF[chosen->reads] : WORK_SLIGHT;
}

static reply answer_route(const api *from, const route *chosen, const request *asked) {
    buffer problem = {0};
    query parsed;
    reply answer;
    bool is_valid = query_parse(&parsed, asked, chosen->takes, &problem);
    bool knows_names = chosen->reads >= READS_RUNS ||
                       (chosen->reads == READS_GAUGES && !store_read_status(from->data).loading);

    parsed.which.kinds = chosen->kinds == OWN_KINDS ? kinds_of_route(chosen->path) : chosen->kinds;
    if (!is_valid)
        answer = reply_error(STATUS_BAD_REQUEST, "%s", buffer_text(&problem));
    else if (waits_for_load(chosen, &parsed) && !store_wait_loaded(from->data, INFINITY))
        answer = reply_error(STATUS_UNAVAILABLE, "the server is stopping");
    else if (knows_names && !names_check(from->data, &parsed.which, &problem))
        answer = reply_error(STATUS_NOT_FOUND, "%s", buffer_text(&problem));
    else
        answer = chosen->handle(from, &parsed);

    query_free(&parsed);
    buffer_free(&problem);
    return answer;
}

reply api_answer(const api *from, const request *asked) {
    const route *chosen = find_route(asked->path);
    reply answer = chosen ? answer_route(from, chosen, asked) : no_such_route(asked->path);

    /* Until the first piece is sent, a failure can still have a status of its own. */
    if (reply_is_live(&answer) || reply_pull(&answer, REPLY_PIECE_BYTES))
        return answer;
    reply_free(&answer);
    return reply_error(STATUS_SERVER_ERROR, "%s", reply_fault(&answer));
}
