#include "export/plan.h"

#include "base/log.h"
#include "base/memory.h"
#include "query/scan.h"

enum {
    /* Each series may keep this much, even if that is more than its share. */
    MIN_STRETCHES = 8,
    MIN_STEPS = 3,

    /* More would slow a chart's opening, and only show at over a hundredfold zoom. */
    MAX_STRETCHES = 65536,

    SAMPLED_STEPS = 16,
    MAX_REPORTED_TAGS = 8,
};

/* What a stretch takes in the file, in exact points. */
static const double STRETCH_COST = 1.5;

/* Those least steps may take so many times a budget, and no more. */
static const double MAX_OVERDRAFT = 2;

static void add_file_bytes(void *bytes, reply *file) {
    *(double *)bytes += (double)(file->size ? file->size : file->body.size);
}

/* The bytes of `steps` of a series' points. It is an estimate, so a
 * reply that fails here is left to fail when it is written.
 */
static double measure(const api *from, const planned_series *of, uint64_t steps) {
    reply answer = replies_ask_gallery(from, of->view, steps);
    double bytes = 0;

    if (kind_traits_of(of->pool)->has_files)
        replies_visit_files(from, &answer, add_file_bytes, &bytes);
    do {
        reply_pull(&answer, REPLY_PIECE_BYTES);
        bytes += (double)answer.body.size;
        answer.body.size = 0;
    } while (answer.rest);
    reply_free(&answer);
    return bytes;
}

static double cost_of(const api *from, const planned_series *of) {
    const kind_traits *traits = kind_traits_of(of->pool);
    double count = (double)of->figures.count;

    if (!kind_has_payload(of->pool))
        return count + (double)of->superseded;
    if (!traits->route)
        return 0;
    if (traits->sizes_vary || count <= SAMPLED_STEPS)
        return measure(from, of, ALL_STEPS);
    return measure(from, of, SAMPLED_STEPS) * count / SAMPLED_STEPS;
}

static int compare_costs(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* The most that one series may cost. What small ones leave of an equal share goes to the rest. */
static double fair_share(const plan *made, sample_kind pool) {
    LIST(double) costs = {0};
    double left = kind_traits_of(pool)->export_budget, share = INFINITY;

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

    while (kind_traits_of(of->pool)->sizes_vary && steps > MIN_STEPS &&
           measure(from, of, steps) > share)
        steps -= steps / 4;
    steps = steps < MIN_STEPS ? MIN_STEPS : steps;
    return steps < of->figures.count ? steps : ALL_STEPS;
}

static void share_out(plan *made, const api *from, sample_kind pool) {
    double share = fair_share(made, pool);

    for (size_t i = 0; i < made->series.count; i++) {
        planned_series *each = &made->series.items[i];
        if (each->pool != pool || each->cost <= share)
            continue;

        if (kind_has_payload(pool))
            each->steps = choose_steps(from, each, share);
        else
            each->stride = choose_stride(each->cost, share);
    }
}

/* One large file among the steps that were not sampled must not go unnoticed. */
static void measure_kept(const api *from, planned_series *of) {
    const kind_traits *traits = kind_traits_of(of->pool);
    bool is_whole = of->steps == ALL_STEPS;

    if (is_whole && (!traits->has_files || of->figures.count <= SAMPLED_STEPS))
        of->kept_bytes = of->cost;
    else if (traits->has_files || traits->sizes_vary || of->steps <= MIN_STEPS)
        of->kept_bytes = measure(from, of, of->steps);
    else
        of->kept_bytes = of->cost * (double)of->steps / (double)of->figures.count;
}

static uint64_t fewer_steps(const planned_series *of) {
    uint64_t steps = of->steps == ALL_STEPS ? of->figures.count : of->steps;

    if (steps <= MIN_STEPS)
        return steps > LAST_STEP ? LAST_STEP : NO_STEP;
    return steps / 2 > MIN_STEPS ? steps / 2 : MIN_STEPS;
}

/* Takes steps from the largest series first, down to the last one and then to none. */
static void limit_overdraft(plan *made, const api *from, sample_kind pool) {
    double most = MAX_OVERDRAFT * kind_traits_of(pool)->export_budget, excess = -most;

    for (size_t i = 0; i < made->series.count; i++) {
        planned_series *each = &made->series.items[i];
        if (each->pool == pool) {
            measure_kept(from, each);
            excess += each->kept_bytes;
        }
    }

    for (uint64_t largest = (uint64_t)most; largest && excess > 0; largest /= 2) {
        for (size_t i = 0; i < made->series.count; i++) {
            planned_series *each = &made->series.items[i];
            while (each->pool == pool && excess > 0 && each->steps != NO_STEP &&
                   each->kept_bytes > (double)largest) {
                excess -= each->kept_bytes;
                each->steps = fewer_steps(each);
                measure_kept(from, each);
                excess += each->kept_bytes;
            }
        }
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
        each->pool = kind_first_of_route(each->view->kind);
        each->figures = scan_summarize(walk, each->view, &counting);
        each->superseded = scan_summarize(walk, each->view, &superseded).count;
        each->steps = ALL_STEPS;
        each->cost = cost_of(from, each);
    }
    free(walk);

    list_sort(&made->series, compare_series);
    for (sample_kind pool = 0; pool < KIND_COUNT; pool++) {
        share_out(made, from, pool);
        if (kind_has_payload(pool))
            limit_overdraft(made, from, pool);
    }
}

static bool is_left_out(const planned_series *each) {
    return each->steps == NO_STEP;
}

static bool is_reduced(const planned_series *each) {
    return each->stride || (each->steps != ALL_STEPS && !is_left_out(each));
}

static void report_pool(const plan *made, sample_kind pool,
                        bool (*is_meant)(const planned_series *), const char *verb,
                        const char *how) {
    size_t all = 0, meant = 0, tags = 0;
    const char *last_tag = NULL;
    buffer names = {0};

    for (size_t i = 0; i < made->series.count; i++) {
        const planned_series *each = &made->series.items[i];
        const char *tag = each->view->tag->text;

        all += each->pool == pool;
        if (each->pool != pool || !is_meant(each))
            continue;

        meant++;
        if ((!last_tag || strcmp(tag, last_tag) != 0) && tags++ < MAX_REPORTED_TAGS)
            buffer_printf(&names, "%s%s", last_tag ? ", " : "", tag);
        last_tag = tag;
    }

    if (tags > MAX_REPORTED_TAGS)
        buffer_printf(&names, " and %zu more", tags - MAX_REPORTED_TAGS);
    if (meant)
        log_message("%s %zu of %zu %s series (%s): %s", verb, meant, all, kind_name(pool), how,
                    buffer_text(&names));
    buffer_free(&names);
}

void plan_report(const plan *made) {
    for (sample_kind pool = 0; pool < KIND_COUNT; pool++) {
        report_pool(made, pool, is_reduced, "reduced",
                    kind_has_payload(pool)
                        ? "left out steps"
                        : "merged neighbouring points, keeping every spike and NaN");
        report_pool(made, pool, is_left_out, "left out", "no room for even one step");
    }
}

void plan_free(plan *made) {
    list_free(&made->series);
    series_views_free(&made->views);
}
