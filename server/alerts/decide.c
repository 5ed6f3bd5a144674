#include "alerts/decide.h"

#include "alerts/divergence.h"
#include "alerts/endings.h"

static bool is_empty(const run_view *view) {
    return view->times.last == 0 && !view->has_last_step && !view->outcome.kind;
}

/* What a copy of an old log holds is old too, in however many pieces it comes. */
static void note_old_kinds(run_alerts *said, const report *latest) {
    const run_view *view = &latest->view;
    kind_set kinds = kinds_of_verdict(latest->judged);
    bool is_old =
        view->was_in_first_load
            ? !said->is_known
            : said->events.may_be_copy || (!said->events.has_new_events && view->times.last > 0);

    said->old_kinds = is_old ? kinds : said->old_kinds & kinds;
}

/* Returns the time until which the run is not to be believed, or 0. */
static double take_in(run_alerts *said, const report *latest, const alert_rules *rules,
                      instant now) {
    const run_view *view = &latest->view;
    double old_end = said->events.times.last;
    if (!said->is_known && is_empty(view))
        return 0;

    if (!said->is_known) {
        said->events = arrivals_begin(latest, rules->began, rules->has_own_job, now);
        divergence_begin(said, latest, rules);
    }
    if (!arrivals_update(&said->events, latest, now))
        return said->events.rewritten_until_s;

    /* Another training has taken the folder. */
    if (said->is_known && view->times.first > old_end)
        said->told_kinds = 0;
    note_old_kinds(said, latest);
    endings_take_in(said, view, rules, now.monotonic_s);
    said->is_known = true;
    return 0;
}

/* An error is left to the `diverged` alert, and a crash has one of its own. */
static void tell_of_kinds(const finding_list *findings, const run_view *owner, kind_set *untold,
                          const alert_rules *rules) {
    for (size_t i = 0; i < findings->count; i++) {
        const finding *each = &findings->items[i];
        if (each->is_error || each->kind == FINDING_CRASHED || !(*untold & FINDING_BIT(each->kind)))
            continue;

        *untold &= ~FINDING_BIT(each->kind);
        rules->deliver(rules->context, &(alert){ALERT_FINDING, owner, each, &each->before, 0});
    }
}

static void track_kinds(const watched_trial *runs, const alert_rules *rules) {
    kind_set told = 0;

    for (size_t i = 0; i < runs->count; i++)
        told |= runs->said[i]->told_kinds;
    for (size_t i = 0; i < runs->count; i++) {
        const report *latest = &runs->reports[i];
        kind_set news = rules->wanted & ~told & ~runs->said[i]->old_kinds, untold = news;

        tell_of_kinds(&latest->judged->findings, &latest->view, &untold, rules);
        tell_of_kinds(&latest->judged->notes, &latest->view, &untold, rules);
        told |= news & ~untold;
    }
    for (size_t i = 0; i < runs->count; i++)
        runs->said[i]->told_kinds = told;
}

/* Notes which runs are active, and returns when the last of them goes quiet. */
static double track_activity(const watched_trial *runs, const alert_rules *rules, double now_s) {
    double last_s = -INFINITY;

    for (size_t i = 0; i < runs->count; i++) {
        run_alerts *said = runs->said[i];
        if (!said->is_known)
            continue;

        double quiet_s =
            said->events.written_s + health_quiet_after_s(&said->events.times, rules->judging);
        said->is_live |= now_s <= quiet_s;
        last_s = fmax(last_s, quiet_s);
    }
    return last_s;
}

/* The alert names the run that has got furthest. */
static void go_quiet(const watched_trial *runs, const alert_rules *rules, double now_s) {
    alert raised = {.kind = ALERT_QUIET, .silence_s = INFINITY};
    bool was_live = false;

    for (size_t i = 0; i < runs->count; i++) {
        const run_view *view = &runs->reports[i].view;
        run_alerts *said = runs->said[i];
        if (!said->is_known)
            continue;

        if (view->has_many_steps && (!raised.run || view->last_step > raised.run->last_step))
            raised.run = view;
        raised.silence_s = fmin(raised.silence_s, now_s - said->events.written_s);
        was_live |= said->is_live;
        said->is_live = false;
    }

    /* It is infinite if all that is left of the logs is dated in the future. */
    if (was_live && raised.run && isfinite(raised.silence_s))
        rules->deliver(rules->context, &raised);
}

/* Returns when to look again. */
static double decide(const watched_trial *runs, const alert_rules *rules, instant now) {
    double quiet_s = track_activity(runs, rules, now.monotonic_s);
    trial_ending end = endings_survey(runs, rules, now.monotonic_s);
    bool is_active = !end.is_over && (now.monotonic_s <= quiet_s || isfinite(end.due_s));
    trial_stage stage = end.is_over ? TRIAL_OVER : is_active ? TRIAL_ACTIVE : TRIAL_QUIET;
    double due_s = fmin(end.due_s, divergence_update(runs, rules, stage, now.monotonic_s));

    track_kinds(runs, rules);
    endings_tell(runs, &end, rules);
    for (size_t i = 0; i < runs->count && end.is_over; i++)
        runs->said[i]->is_live = false;
    if (!is_active)
        go_quiet(runs, rules, now.monotonic_s);

    for (size_t i = 0; i < runs->count; i++) {
        runs->said[i]->is_active = is_active;
        due_s = fmin(due_s, now.monotonic_s + (runs->reports[i].next_change - now.wall_s));
    }
    return is_active && now.monotonic_s <= quiet_s ? fmin(due_s, quiet_s) : due_s;
}

void alerts_update(const watched_trial *runs, const alert_rules *rules, instant now) {
    double unsettled_until_s = 0;

    /* A half-read run may show a NaN and not yet the resume that left it behind. */
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->reports[i].view.is_loading)
            unsettled_until_s = INFINITY;
    }
    for (size_t i = 0; i < runs->count && isfinite(unsettled_until_s); i++)
        unsettled_until_s =
            fmax(unsettled_until_s, take_in(runs->said[i], &runs->reports[i], rules, now));

    double due_s = unsettled_until_s > 0 ? unsettled_until_s : decide(runs, rules, now);
    for (size_t i = 0; i < runs->count; i++)
        runs->said[i]->due_s = due_s;
}
