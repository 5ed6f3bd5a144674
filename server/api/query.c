#include "api/query.h"

#include "base/memory.h"
#include "query/scan.h"

enum { MAX_BUCKETS = 1000000, MAX_BINS = 10000 };

/* In the order in which they are applied: `x` says how to read `from` and `to`. */
typedef enum {
    P_RUN,
    P_TAG,
    P_RUN_GLOB,
    P_TAG_GLOB,
    P_LIMIT,
    P_OFFSET,
    P_X,
    P_FROM,
    P_TO,
    P_LAST,
    P_SPLIT,
    P_SUPERSEDED,
    P_BUCKETS,
    P_SMOOTH,
    P_FORMAT,
    P_NEIGHBOURS,
    P_STEPS,
    P_BINS,
    P_LOW,
    P_HIGH,
    P_FAIL,
    P_ID,
    P_TOP,
    P_SINCE,
    P_PARTIAL,
    PARAMETER_COUNT
} parameter_id;

static const struct {
    const char *name;
    unsigned group;
    const char *expected; /* NULL if any text will do */
} known[PARAMETER_COUNT] = {
    [P_RUN] = {"run", TAKES_NAMES, NULL},
    [P_TAG] = {"tag", TAKES_NAMES, NULL},
    [P_RUN_GLOB] = {"run_glob", TAKES_LIST, NULL},
    [P_TAG_GLOB] = {"tag_glob", TAKES_LIST, NULL},
    [P_LIMIT] = {"limit", TAKES_LIST, "a whole number from 0 up"},
    [P_OFFSET] = {"offset", TAKES_LIST, "a whole number from 0 up"},
    [P_X] = {"x", TAKES_POINTS, "step, time or relative"},
    [P_FROM] = {"from", TAKES_POINTS, "a number"},
    [P_TO] = {"to", TAKES_POINTS, "a number"},
    [P_LAST] = {"last", TAKES_POINTS, "a whole number from 0 up"},
    [P_SPLIT] = {"split", TAKES_POINTS, "true or false"},
    [P_SUPERSEDED] = {"superseded", TAKES_POINTS, "true or false"},
    [P_BUCKETS] = {"buckets", TAKES_CURVES, "a whole number from 1 to 1000000"},
    [P_SMOOTH] = {"smooth", TAKES_CURVES, "a number from 0 to below 1"},
    [P_FORMAT] = {"format", TAKES_CURVES, "json, csv or binary"},
    [P_NEIGHBOURS] = {"neighbours", TAKES_CURVES, "true or false"},
    [P_STEPS] = {"steps", TAKES_STEPS, "a whole number from 1 up"},
    [P_BINS] = {"bins", TAKES_BINS, "a whole number from 1 to 10000"},
    [P_LOW] = {"low", TAKES_BINS, "a finite number"},
    [P_HIGH] = {"high", TAKES_BINS, "a finite number"},
    [P_FAIL] = {"fail", TAKES_FAIL, "true or false"},
    [P_ID] = {"id", TAKES_ID, NULL},
    [P_TOP] = {"top", TAKES_TOP, "a whole number from 1 up"},
    [P_SINCE] = {"since", TAKES_TOP, "a whole number from 0 up"},
    [P_PARTIAL] = {"partial", TAKES_PARTIAL, "true or false"},
};

static bool may_repeat(parameter_id id) {
    return id <= P_TAG_GLOB;
}

static bool parse_count(const char *text, int64_t min, int64_t max, size_t *count) {
    int64_t value;
    if (!number_parse_int(text, &value) || value < min || value > max)
        return false;

    *count = (uint64_t)value < SIZE_MAX ? (size_t)value : SIZE_MAX;
    return true;
}

static bool parse_flag(const char *text, bool *flag) {
    *flag = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *flag || strcmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

static bool parse_finite(const char *text, double *real) {
    return number_parse_double(text, real) && isfinite(*real);
}

static bool parse_axis(const char *text, axis *x) {
    static const char *const names[] = {"step", "time", "relative"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *x = (axis)i;
        if (strcmp(text, names[i]) == 0)
            return true;
    }
    return false;
}

/* A chart's edge falls between steps, so a fraction is fine. An integer stays exact. */
static bool parse_step(const char *text, double (*to_whole)(double), int64_t *step) {
    double real;

    if (number_parse_int(text, step))
        return true;
    if (!number_parse_double(text, &real))
        return false;
    *step = real >= 0x1p63 ? INT64_MAX : real < -0x1p63 ? INT64_MIN : (int64_t)to_whole(real);
    return true;
}

static bool apply_to_points(point_options *points, parameter_id id, const char *value) {
    point_filter *filter = &points->filter;

    switch (id) {
    case P_X:
        return parse_axis(value, &filter->x);
    case P_FROM:
        return filter->x == AXIS_STEP ? parse_step(value, ceil, &filter->min_step)
                                      : number_parse_double(value, &filter->min_time);
    case P_TO:
        return filter->x == AXIS_STEP ? parse_step(value, floor, &filter->max_step)
                                      : number_parse_double(value, &filter->max_time);
    case P_LAST:
        points->has_last = true;
        return parse_count(value, 0, INT64_MAX, &points->last);
    case P_SPLIT:
        return parse_flag(value, &points->split);
    case P_SUPERSEDED:
        return parse_flag(value, &filter->superseded);
    case P_BUCKETS:
        return parse_count(value, 1, MAX_BUCKETS, &points->buckets);
    case P_SMOOTH:
        return parse_finite(value, &points->smoothing) && points->smoothing >= 0 &&
               points->smoothing < 1;
    case P_FORMAT:
        points->format = strcmp(value, "csv") == 0      ? FORMAT_CSV
                         : strcmp(value, "binary") == 0 ? FORMAT_BINARY
                                                        : FORMAT_JSON;
        return points->format != FORMAT_JSON || strcmp(value, "json") == 0;
    case P_NEIGHBOURS:
        return parse_flag(value, &points->neighbours);
    case P_STEPS:
        return parse_count(value, 1, INT64_MAX, &points->steps);
    case P_BINS:
        return parse_count(value, 1, MAX_BINS, &points->bins);
    default:
        return parse_finite(value, id == P_LOW ? &points->low : &points->high);
    }
}

static bool apply(query *parsed, parameter_id id, const char *value) {
    name_filter *names =
        id == P_RUN || id == P_RUN_GLOB ? &parsed->which.runs : &parsed->which.tags;

    switch (id) {
    case P_RUN:
    case P_TAG:
        name_filter_add_name(names, value);
        return true;
    case P_RUN_GLOB:
    case P_TAG_GLOB:
        *list_add(&names->globs) = value;
        return true;
    case P_LIMIT:
        return parse_count(value, 0, INT64_MAX, &parsed->which.limit);
    case P_OFFSET:
        return parse_count(value, 0, INT64_MAX, &parsed->which.offset);
    case P_TOP:
        return parse_count(value, 1, INT64_MAX, &parsed->tags.top);
    case P_SINCE:
        parsed->has_since = true;
        return number_parse_int(value, &parsed->tags.since) && parsed->tags.since >= 0;
    case P_FAIL:
        return parse_flag(value, &parsed->fail);
    case P_PARTIAL:
        return parse_flag(value, &parsed->partial);
    case P_ID:
        parsed->id = value;
        return true;
    default:
        return apply_to_points(&parsed->points, id, value);
    }
}

static bool check_known(const request *asked, const char *name, unsigned takes, buffer *problem) {
    const char *separator = "";

    for (parameter_id id = 0; id < PARAMETER_COUNT; id++) {
        if (known[id].group & takes && strcmp(known[id].name, name) == 0)
            return true;
    }

    buffer_printf(problem, "unknown parameter \"%s\"; %s takes ", name, asked->path);
    for (parameter_id id = 0; id < PARAMETER_COUNT; id++) {
        if (known[id].group & takes) {
            buffer_printf(problem, "%s%s", separator, known[id].name);
            separator = ", ";
        }
    }
    return false;
}

static bool apply_all(query *parsed, const request *asked, parameter_id id, buffer *problem) {
    bool is_repeat = false;

    for (size_t i = 0; i < asked->parameters.count; i++) {
        const parameter *given = &asked->parameters.items[i];
        if (strcmp(given->name, known[id].name) != 0)
            continue;

        if (is_repeat && !may_repeat(id)) {
            buffer_printf(problem, "parameter \"%s\" is given more than once", given->name);
            return false;
        }
        if (!apply(parsed, id, given->value)) {
            buffer_printf(problem, "parameter \"%s\" must be %s, not \"%s\"", given->name,
                          known[id].expected, given->value);
            return false;
        }
        is_repeat = true;
    }
    return true;
}

static const char *find_conflict(const point_options *points) {
    if (points->format == FORMAT_CSV && points->buckets)
        return "parameter \"buckets\" does not go with format=csv, which gives every point";
    if (points->format == FORMAT_CSV && points->neighbours)
        return "parameter \"neighbours\" does not go with format=csv";
    if (points->format == FORMAT_BINARY &&
        (points->buckets || points->neighbours || points->smoothing != NO_SMOOTHING))
        return "format=binary does not go with \"buckets\", \"neighbours\" or \"smooth\"";
    if (!points->bins && (!isnan(points->low) || !isnan(points->high)))
        return "parameters \"low\" and \"high\" need \"bins\"";
    if (points->low > points->high)
        return "parameter \"low\" must not be above \"high\"";
    return NULL;
}

static const char *first_value(const request *asked, parameter_id id) {
    for (size_t i = 0; i < asked->parameters.count; i++) {
        if (strcmp(asked->parameters.items[i].name, known[id].name) == 0)
            return asked->parameters.items[i].value;
    }
    return NULL;
}

static bool parse_leniently(query *parsed, const request *asked, unsigned takes, buffer *problem) {
    const char *run = first_value(asked, P_RUN), *tag = first_value(asked, P_TAG);
    const char *format = first_value(asked, P_FORMAT), *partial = first_value(asked, P_PARTIAL);

    if (partial)
        apply(parsed, P_PARTIAL, partial);
    if (!(takes & TAKES_ONE_SERIES))
        return true;
    if (!run || !tag) {
        buffer_printf(problem, "%s needs both \"run\" and \"tag\"", asked->path);
        return false;
    }

    if (format)
        apply(parsed, P_FORMAT, format);
    return apply(parsed, P_RUN, run) && apply(parsed, P_TAG, tag);
}

bool query_parse(query *parsed, const request *asked, unsigned takes, buffer *problem) {
    *parsed = (query){
        .which = selection_all(),
        .points = {.filter = filter_all(), .smoothing = NO_SMOOTHING, .low = NAN, .high = NAN}};
    if (takes & TAKES_ANYTHING)
        return parse_leniently(parsed, asked, takes, problem);

    for (size_t i = 0; i < asked->parameters.count; i++) {
        if (!check_known(asked, asked->parameters.items[i].name, takes, problem))
            return false;
    }
    for (parameter_id id = 0; id < PARAMETER_COUNT; id++) {
        if (!apply_all(parsed, asked, id, problem))
            return false;
    }

    const char *conflict = find_conflict(&parsed->points);
    if (conflict)
        buffer_puts(problem, conflict);
    return !conflict;
}

void query_free(query *parsed) {
    selection_free(&parsed->which);
}
