#include "export/plan.h"

#include "base/log.h"
#include "base/memory.h"
#include "store/scan.h"

enum {
    /* However many series there are, each may keep this much. */
    MIN_STRETCHES = 8,
    MIN_STEPS = 3,

    /* More would slow a chart's opening, and only show at over a hundredfold zoom. */
    MAX_STRETCHES = 65536,

    SAMPLED_STEPS = 16,
    MEASURE_BYTES = 64 * 1024,
    MAX_REPORTED_TAGS = 8,
};

/* What a stretch takes in the file, in exact points. */
static const double STRETCH_COST = 1.5;

static const struct {
    double budget;
    const char *name, *outcome;
} POOLS[POOL_NONE] = {
    [POOL_SCALARS] = {1e6, "scalar", "merged neighbouring points, keeping every spike and NaN"},
    [POOL_HISTOGRAMS] = {32e6, "histogram", "left out steps"},
    [POOL_TEXTS] = {8e6, "text", "left out steps"},
    [POOL_IMAGES] = {16e6, "image", "left out steps"},
};

static budget_pool pool_of(sample_kind kind) {
    switch (kind) {
    case KIND_SCALAR:
        return POOL_SCALARS;
    case KIND_HISTOGRAM:
    case KIND_TENSOR:
        return POOL_HISTOGRAMS;
    case KIND_TEXT:
        return POOL_TEXTS;
    case KIND_IMAGE:
        return POOL_IMAGES;
    default:
        return POOL_NONE;
    }
}

static void add_image_bytes(void *bytes, const reply *image) {
    *(double *)bytes += (double)image->body.size;
}

/* The bytes of `steps` of a series' points, or of them all if that is 0. */
static double measure(const api *from, const planned_series *of, uint64_t steps) {
    reply answer = replies_ask_gallery(from, of->view, steps);
    double bytes = 0;

    if (of->pool == POOL_IMAGES) {
        reply_pull(&answer, SIZE_MAX);
        replies_visit_images(from, &answer, add_image_bytes, &bytes);
    }
    do {
        reply_pull(&answer, MEASURE_BYTES);
        bytes += (double)answer.body.size;
        answer.body.size = 0;
    } while (answer.rest);
    reply_free(&answer);
    return bytes;
}

/* A series' histograms or images are of like sizes, so a sample will do. Its texts need not be. */
static double cost_of(const api *from, const planned_series *of) {
    double count = (double)of->figures.count;

    if (of->pool == POOL_SCALARS)
        return count + (double)of->superseded;
    if (of->pool == POOL_NONE)
        return 0;
    if (of->pool == POOL_TEXTS || count <= SAMPLED_STEPS)
        return measure(from, of, 0);
    return measure(from, of, SAMPLED_STEPS) * count / SAMPLED_STEPS;
}

static int compare_costs(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* The most that one series may cost. What small ones leave of an equal share goes to the rest. */
static double fair_share(const plan *made, budget_pool pool) {
    LIST(double) costs = {0};
    double left = POOLS[pool].budget, share = INFINITY;

    for (size_t i = 0; i < made->series.count; i++) {
        if (made->series.items[i].pool == pool)
            *list_add(&costs) = made->series.items[i].cost;
    }
    list_sort(&costs, compare_costs);

    for (size_t i = 0; i < costs.count && isinf(share); i++) {
        double equal = left / (double)(costs.count - i);
        if (costs.items[i] > equal)
            share = equal;
        left -= costs.items[i];
    }
    list_free(&costs);
    return share;
}

/* A power of two, so that stretches of consecutive steps nest in a chart's buckets. */
static uint64_t choose_stride(double points, double share) {
    double stretches = fmin(fmax(share / STRETCH_COST, MIN_STRETCHES), MAX_STRETCHES);
    uint64_t stride = 2;

    if (points <= MIN_STRETCHES * STRETCH_COST)
        return 0;
    while (points / (double)stride > stretches)
        stride *= 2;
    return stride;
}

static uint64_t choose_steps(const api *from, const planned_series *of, double share) {
    uint64_t steps = (uint64_t)((double)of->figures.count * share / of->cost);

    while (of->pool == POOL_TEXTS && steps > MIN_STEPS && measure(from, of, steps) > share)
        steps -= steps / 4;
    steps = steps < MIN_STEPS ? MIN_STEPS : steps;
    return steps < of->figures.count ? steps : 0;
}

static void share_out(plan *made, const api *from, budget_pool pool) {
    double share = fair_share(made, pool);

    for (size_t i = 0; i < made->series.count; i++) {
        planned_series *each = &made->series.items[i];
        if (each->pool != pool || each->cost <= share)
            continue;

        if (pool == POOL_SCALARS)
            each->stride = choose_stride(each->cost, share);
        else
            each->steps = choose_steps(from, each, share);
    }
}

/* The views are sorted by run, so their addresses keep that order. */
static int compare_series(const void *left, const void *right) {
    const series_view *a = ((const planned_series *)left)->view;
    const series_view *b = ((const planned_series *)right)->view;
    int by_tag = strcmp(a->tag->text, b->tag->text);

    return by_tag ? by_tag : a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a, b);
}

void plan_make(plan *made, const api *from, output *out) {
    selection everything = selection_all();
    point_filter counting = filter_all(), superseded = filter_all();
    scan *walk = scan_new();

    superseded.superseded = true;
    *made = (plan){.views = view_series(from->data, &everything)};
    for (size_t i = 0; i < made->views.count && output_is_sound(out); i++) {
        planned_series *each = list_add(&made->series);

        each->view = &made->views.items[i];
        each->pool = pool_of(each->view->kind);
        each->figures = scan_summarize(walk, each->view, &counting);
        each->superseded = scan_summarize(walk, each->view, &superseded).count;
        each->cost = cost_of(from, each);
    }
    free(walk);

    list_sort(&made->series, compare_series);
    for (budget_pool pool = 0; pool < POOL_NONE; pool++)
        share_out(made, from, pool);
}

static void report_pool(const plan *made, budget_pool pool) {
    size_t all = 0, reduced = 0, tags = 0;
    const char *last_tag = NULL;
    buffer names = {0};

    for (size_t i = 0; i < made->series.count; i++) {
        const planned_series *each = &made->series.items[i];
        const char *tag = each->view->tag->text;

        all += each->pool == pool;
        if (each->pool != pool || (!each->stride && !each->steps))
            continue;

        reduced++;
        if ((!last_tag || strcmp(tag, last_tag) != 0) && tags++ < MAX_REPORTED_TAGS)
            buffer_printf(&names, "%s%s", last_tag ? ", " : "", tag);
        last_tag = tag;
    }

    if (tags > MAX_REPORTED_TAGS)
        buffer_printf(&names, " and %zu more", tags - MAX_REPORTED_TAGS);
    if (reduced)
        log_message("reduced %zu of %zu %s series (%s): %s", reduced, all, POOLS[pool].name,
                    POOLS[pool].outcome, buffer_text(&names));
    buffer_free(&names);
}

void plan_report(const plan *made) {
    for (budget_pool pool = 0; pool < POOL_NONE; pool++)
        report_pool(made, pool);
}

void plan_free(plan *made) {
    list_free(&made->series);
    series_views_free(&made->views);
}
