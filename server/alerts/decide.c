#include "alerts/decide.h"

#include <inttypes.h>

#include "base/clock.h"

/* A writer that dies on its first NaN never logs three. */
static const double HOLD_S = 60;

/* How long a run that has lost its newest events must stay so before that is believed. */
static const double REWRITE_S = 5;

static void raise_alert(alert_kind kind, const run_view *view, const finding *cause,
                        const alert_rules *rules, double now) {
    alert raised = {.kind = kind,
                    .run = view->name->text,
                    .tag = cause ? cause->tag->text : NULL,
                    .has_step = view->has_last_step,
                    .step = cause ? cause->step : view->last_step};
    buffer message = {0};

    buffer_printf(&message, "%s %s", strcmp(raised.run, ".") == 0 ? rules->dot_run : raised.run,
                  kind == ALERT_QUIET ? "went quiet" : alert_kind_name(kind));
    if (raised.has_step)
        buffer_printf(&message, " at step %" PRId64, raised.step);
    if (cause)
        buffer_printf(&message, ": %s, %s", raised.tag, cause->message);
    if (kind == ALERT_QUIET) {
        buffer_puts(&message, ": nothing logged for ");
        clock_put_duration(&message, now - health_newest_time(&view->times, now));
    }

    raised.message = buffer_text(&message);
    rules->deliver(rules->context, &raised);
    buffer_free(&message);
}

static bool is_lasting(const finding *error) {
    return error->ending.is_lasting;
}

/* The run may have moved on since the first load, so its state then is read off the times. One that
 * turns up later may be a copy, in pieces or with a resume already on top, so only its dates tell.
 */
static void meet_run(run_alerts *said, const report *latest, const alert_rules *rules) {
    const run_view *view = &latest->view;

    said->is_known = true;
    said->old_until = view->was_in_first_load  ? view->first_load_time
                      : rules->only_new_points ? rules->began
                                               : -INFINITY;

    for (size_t i = 0; i < latest->judged->findings.count; i++) {
        const finding *each = &latest->judged->findings.items[i];
        if (!each->is_error || each->time > said->old_until)
            continue;

        bool had_held = is_lasting(each) ? !(each->ending.became_lasting > said->old_until)
                                         : !latest->judged->is_active;
        said->has_old_trouble = true;
        said->is_announced |= had_held && !rules->only_new_points;
    }
}

/* The first error that an alert may be about. `*has_held` if any of them has three points. */
static const finding *find_cause(const run_alerts *said, const verdict *judged,
                                 const alert_rules *rules, bool *has_held) {
    bool any_change_counts = !rules->only_new_points && !said->has_old_trouble;
    const finding *cause = NULL;

    *has_held = false;
    for (size_t i = 0; i < judged->findings.count; i++) {
        const finding *each = &judged->findings.items[i];
        const bad_streak *end = &each->ending;
        if (!each->is_error || !(any_change_counts || end->last_time > said->old_until))
            continue;

        /* One new NaN on top of many old ones is not three. */
        bool held_anew =
            end->became_lasting > said->old_until || end->lasting_from > said->old_until;
        *has_held |= is_lasting(each) && (any_change_counts || held_anew);
        cause = cause ? cause : each;
    }
    return cause;
}

static void track_divergence(run_alerts *said, const report *latest, const alert_rules *rules,
                             double now) {
    bool has_held;
    const finding *cause = find_cause(said, latest->judged, rules, &has_held);

    if (latest->judged->state != STATE_DIVERGED) {
        if (said->is_announced)
            raise_alert(ALERT_RECOVERED, &latest->view, NULL, rules, now);
        said->is_announced = said->has_old_trouble = false;
    }
    if (!cause || said->is_announced) {
        said->suspect_since = 0;
        return;
    }

    if (said->suspect_since == 0)
        said->suspect_since = now;
    if (has_held || now - said->suspect_since >= HOLD_S) {
        raise_alert(ALERT_DIVERGED, &latest->view, cause, rules, now);
        said->is_announced = true;
        said->suspect_since = 0;
    }
}

/* A log that is copied over itself is empty, and then short, for a moment. Judging that would tell
 * of a recovery and a new divergence at every copy.
 */
static bool is_being_rewritten(run_alerts *said, const run_view *view, double now) {
    if (view->times.last < said->newest_time && view->revision != said->revision)
        said->rewritten_until = now + REWRITE_S;
    said->revision = view->revision;
    if (view->times.last < said->newest_time && now < said->rewritten_until)
        return true;

    said->newest_time = view->times.last;
    return false;
}

void alerts_update(run_alerts *said, const report *latest, const alert_rules *rules, double now) {
    const run_view *view = &latest->view;

    /* A half-read run may show a NaN and not yet the resume that left it behind. */
    said->due = INFINITY;
    bool is_empty = view->times.last == 0 && !view->has_last_step;
    if (view->is_loading || (is_empty && !said->is_known))
        return;
    if (!said->is_known)
        meet_run(said, latest, rules);
    if (is_being_rewritten(said, view, now)) {
        said->due = said->rewritten_until;
        return;
    }

    track_divergence(said, latest, rules, now);
    if (said->is_active && !latest->judged->is_active && view->has_many_steps)
        raise_alert(ALERT_QUIET, view, NULL, rules, now);

    said->is_active = latest->judged->is_active;
    said->has_new_events |= view->times.latest > fmax(said->old_until, 0);
    said->is_ahead = said->has_new_events && view->times.latest > now + CLOCK_TOLERANCE_S;
    said->due = fmin(latest->next_change,
                     said->suspect_since > 0 ? said->suspect_since + HOLD_S : INFINITY);
}
