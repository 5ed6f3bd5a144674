#include "alerts/endings.h"

/* A traceback may be one that the training prints and goes on from, or the first of a chain. */
static const double HOLD_S = 2;

static bool is_news(const run_alerts *said, const run_view *view, const alert_rules *rules) {
    double date = view->outcome.time;

    if (view->is_ending_told_elsewhere)
        return false;
    if (!time_is_known(date))
        return said->is_known || !view->was_in_first_load;
    if (view->was_in_first_load && !said->is_known)
        return date > rules->began.wall_s;
    return date > said->events.old_until && date != view->first_load_time;
}

/* An outcome that is read off a log may come and go as more is printed. That is still one death. */
static bool is_another_attempt(const ending_state *known, const run_view *view) {
    if (view->outcome.is_recorded && known->was_recorded)
        return view->outcome.time != known->date;
    return known->has_lapsed &&
           (view->last_step != known->last_step || view->restarts.count != known->restarts);
}

void endings_take_in(run_alerts *said, const run_view *view, const alert_rules *rules,
                     double now_s) {
    ending_state *known = &said->ending;
    const outcome *ending = &view->outcome;

    if (!ending->kind && known->stage == ENDING_UNTOLD)
        *known = (ending_state){0};
    known->has_lapsed |= !ending->kind && known->stage != ENDING_NONE;
    if (is_another_attempt(known, view))
        *known = (ending_state){0};
    if (!ending->kind)
        return;

    if (known->stage == ENDING_NONE)
        *known = (ending_state){.stage = is_news(said, view, rules) ? ENDING_UNTOLD : ENDING_OLD,
                                .due_s = now_s + HOLD_S};
    known->due_s = ending->is_recorded ? now_s : known->due_s;
    known->has_lapsed = false;
    known->was_recorded = ending->is_recorded;
    known->date = ending->time;
    known->last_step = view->last_step;
    known->restarts = view->restarts.count;
}

static bool has_alert(const report *latest, const alert_rules *rules) {
    return latest->judged->crash ||
           (latest->view.outcome.kind == OUTCOME_FINISHED && rules->wanted & KINDS_FINISHED);
}

/* Not if another of the trial's runs has gone on since. */
static bool ends_trial(const watched_trial *runs, const outcome *ending) {
    for (size_t i = 0; ending->kind && i < runs->count; i++) {
        const run_view *other = &runs->reports[i].view;
        bool shares_it = other->outcome.is_recorded && other->outcome.time == ending->time;
        if (&other->outcome != ending && !shares_it &&
            !outcome_stands_after(ending, other->times.last))
            return false;
    }
    return ending->kind != OUTCOME_NONE;
}

/* Endings that are a moment apart are one death. */
static bool has_later_job(const watched_trial *runs, const outcome *ending) {
    for (size_t i = 0; ending->is_recorded && i < runs->count; i++) {
        const outcome *other = &runs->reports[i].view.outcome;
        if (other->is_recorded && !outcome_stands_after(ending, other->time))
            return true;
    }
    return false;
}

trial_ending endings_survey(const watched_trial *runs, const alert_rules *rules, double now_s) {
    trial_ending found = {.due_s = INFINITY, .untold = runs->count};
    bool was_told = false;

    for (size_t i = 0; i < runs->count; i++) {
        const report *latest = &runs->reports[i];
        const ending_state *known = &runs->said[i]->ending;
        bool is_last = ends_trial(runs, &latest->view.outcome);

        was_told |=
            is_last && known->stage == ENDING_TOLD && !has_later_job(runs, &latest->view.outcome);
        found.is_over |= is_last && latest->view.outcome.is_recorded;
        if (known->stage != ENDING_UNTOLD || !has_alert(latest, rules))
            continue;

        if (now_s < known->due_s) {
            found.due_s = fmin(found.due_s, known->due_s);
        } else if (found.untold == runs->count) {
            found.untold = i;
            found.is_over |= is_last;
        }
    }
    return was_told ? (trial_ending){true, INFINITY, runs->count} : found;
}

void endings_tell(const watched_trial *runs, const trial_ending *found, const alert_rules *rules) {
    bool is_due = found->untold < runs->count;

    if (is_due) {
        const report *latest = &runs->reports[found->untold];
        const finding *crash = latest->judged->crash;
        rules->deliver(rules->context,
                       &(alert){crash ? ALERT_CRASHED : ALERT_FINISHED, &latest->view, crash,
                                crash ? &crash->before : NULL, 0});
    }

    for (size_t i = 0; i < runs->count && (is_due || found->is_over); i++) {
        if (runs->said[i]->ending.stage == ENDING_UNTOLD && has_alert(&runs->reports[i], rules))
            runs->said[i]->ending.stage = ENDING_TOLD;
    }
}
