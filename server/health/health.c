#include "health/health.h"

#include "base/memory.h"

enum { MIN_QUIET_S = 10 * 60, MAX_QUIET_S = 24 * 60 * 60, PAUSES_UNTIL_QUIET = 3 };

static double quiet_after_s(const timeline *times, const health_options *options) {
    if (options->quiet_after_s > 0)
        return options->quiet_after_s;
    return fmin(fmax(PAUSES_UNTIL_QUIET * times->longest_pause_s, MIN_QUIET_S), MAX_QUIET_S);
}

double health_newest_time(const timeline *times, double now) {
    return times->last > now + CLOCK_TOLERANCE_S ? times->latest : times->last;
}

bool health_is_active(const timeline *times, const health_options *options, double now) {
    double newest = health_newest_time(times, now);

    return newest > 0 && newest <= now + CLOCK_TOLERANCE_S &&
           now - newest <= quiet_after_s(times, options);
}

double health_next_change(const timeline *times, const health_options *options, double now) {
    const double moments[] = {health_newest_time(times, now) + quiet_after_s(times, options),
                              times->latest - CLOCK_TOLERANCE_S, times->last - CLOCK_TOLERANCE_S};
    double next = INFINITY;

    for (size_t i = 0; i < COUNT_OF(moments); i++)
        next = moments[i] >= now ? fmin(next, moments[i]) : next;
    return next;
}

static int compare_findings(const void *left, const void *right) {
    const finding *a = left, *b = right;
    int order = COMPARE(time_key(a->time), time_key(b->time));

    if (!order)
        order = COMPARE(a->kind, b->kind);
    if (!order)
        order = strcmp(a->file->text, b->file->text);
    if (!order)
        order = COMPARE(a->order, b->order);
    return order || !a->tag ? order : strcmp(a->tag->text, b->tag->text);
}

static void drop_ignored(series_view_list *views, const string_list *ignored) {
    size_t kept = 0;

    for (size_t i = 0; i < views->count; i++) {
        if (globs_match(ignored, views->items[i].tag->text))
            series_view_free(&views->items[i]);
        else
            views->items[kept++] = views->items[i];
    }
    views->count = kept;
}

verdict *health_judge(scan *walk, run_view *view, const health_options *options, double now) {
    verdict *judged = must_zalloc(1, sizeof *judged);
    finding_list *findings = &judged->findings;

    atomic_init(&judged->references, 1);
    judged->is_active = health_is_active(&view->times, options, now);

    drop_ignored(&view->series, &options->ignored);
    rules_apply(&(subject){view, judged->is_active, walk}, findings);
    list_sort(findings, compare_findings);

    for (size_t i = 0; i < findings->count && !judged->first; i++) {
        if (findings->items[i].is_error)
            judged->first = &findings->items[i];
    }
    judged->state = judged->first ? STATE_DIVERGED : findings->count ? STATE_WARNING : STATE_OK;
    return judged;
}

verdict *verdict_retain(verdict *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void verdict_release(verdict *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;

    for (size_t i = 0; i < shared->findings.count; i++) {
        finding *each = &shared->findings.items[i];
        label_release(each->tag);
        label_release(each->file);
        free(each->message);
    }
    list_free(&shared->findings);
    free(shared);
}

const char *run_state_name(run_state state) {
    static const char *const names[] = {"ok", "warning", "diverged"};
    return names[state];
}
