#include "health/health.h"

#include "base/memory.h"
#include "health/nonfinite.h"

enum { MIN_QUIET_S = 10 * 60, MAX_QUIET_S = 24 * 60 * 60, PAUSES_UNTIL_QUIET = 3 };

static bool is_active(const timeline *times, const health_options *options, double now) {
    double usual_s =
        fmin(fmax(PAUSES_UNTIL_QUIET * times->longest_pause_s, MIN_QUIET_S), MAX_QUIET_S);
    double window_s = options->quiet_after_s > 0 ? options->quiet_after_s : usual_s;

    /* One event with a wrong date must not hide the right ones that follow it. */
    double newest = times->last > now + CLOCK_TOLERANCE_S ? times->latest : times->last;
    return newest > 0 && newest <= now + CLOCK_TOLERANCE_S && now - newest <= window_s;
}

static finding damage_finding(const notice *damage) {
    return (finding){.kind = FINDING_DAMAGED,
                     .time = damage->time > 0 ? damage->time : NAN,
                     .message = must_strdup(damage->message),
                     .file = damage->file,
                     .order = damage->offset};
}

static int compare_findings(const void *left, const void *right) {
    const finding *a = left, *b = right;
    int order = COMPARE(time_key(a->time), time_key(b->time));

    /* Damage is dated by the event before it, so it comes after that event's findings. */
    if (!order)
        order = COMPARE(a->kind == FINDING_DAMAGED, b->kind == FINDING_DAMAGED);
    if (!order)
        order = strcmp(a->file, b->file);
    return order ? order : COMPARE(a->order, b->order);
}

verdict health_judge(scan *walk, const run_view *view, const health_options *options, double now) {
    verdict judged = {.is_active = is_active(&view->times, options, now)};

    for (size_t i = 0; i < view->suspects.count; i++) {
        const series_view *suspect = &view->suspects.items[i];
        finding found;
        if (!globs_match(&options->ignored, suspect->tag->text) &&
            nonfinite_judge(walk, view, suspect, judged.is_active, &found))
            *list_add(&judged.findings) = found;
    }
    for (size_t i = 0; i < view->notices.count; i++) {
        const notice *each = &view->notices.items[i];
        if (each->kind == NOTICE_DAMAGED || each->kind == NOTICE_UNREADABLE)
            *list_add(&judged.findings) = damage_finding(each);
    }
    list_sort(&judged.findings, compare_findings);

    for (size_t i = 0; i < judged.findings.count && !judged.first; i++) {
        if (judged.findings.items[i].is_error)
            judged.first = &judged.findings.items[i];
    }
    judged.state = judged.first ? STATE_DIVERGED : judged.findings.count ? STATE_WARNING : STATE_OK;
    return judged;
}

void verdict_free(verdict *judged) {
    for (size_t i = 0; i < judged->findings.count; i++)
        free(judged->findings.items[i].message);
    list_free(&judged->findings);
}

const char *run_state_name(run_state state) {
    static const char *const names[] = {"ok", "warning", "diverged"};
    return names[state];
}

const char *finding_kind_name(finding_kind kind) {
    static const char *const names[] = {"nonfinite", "damaged"};
    return names[kind];
}
