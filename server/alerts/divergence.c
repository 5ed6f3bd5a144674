#include "alerts/divergence.h"

/* A writer that dies on its first NaN never logs three. */
static const double HOLD_S = 60;

enum {
    /* A loss that breaks within so many points of an alert is part of the same trouble. */
    SAME_TROUBLE_POINTS = 10,

    /* The good points that end a trouble which has come back. Each relapse doubles them. */
    RELAPSE_POINTS = 20,
    MAX_RELAPSE_POINTS = 1000,

    /* After a dip, a blow-up is found again only once it has lasted twice as long as before. So it
     * is over when it has been away for this many times its length.
     */
    BLOWUP_LENGTHS = 3,
};

/* A trial's errors, as far as an alert may be about them. */
typedef struct {
    bool has_errors;
    double blowup_steps;         /* or 0 */
    const finding *loss;         /* the earliest error of a training loss, old or new */
    const evidence_list *before; /* which only the trial's earliest error has */

    const finding *cause;
    const run_view *owner; /* of the cause */
    bool has_lasted, is_nonfinite;
} survey;

static breakage breakage_of(const finding *error) {
    bool is_network = error->role == ROLE_LOSS || error->role == ROLE_GRADIENT ||
                      error->role == ROLE_WEIGHT || error->role == ROLE_ACTIVATION;

    return error->is_training_loss ? BROKEN_LOSS : is_network ? BROKEN_NETWORK : BROKEN_SIDE_METRIC;
}

static bool is_earlier(const finding *error, const finding *other) {
    if (other && !time_is_known(error->time) && !time_is_known(other->time))
        return error->step < other->step;
    return !other || time_key(error->time) < time_key(other->time);
}

/* How many steps ago its bad points began. */
static double length_of(const finding *error, const run_view *owner) {
    return (double)owner->last_step - (double)error->ending.first_step;
}

/* A verdict that wavers must not make an alert each time, so a recovery may have to hold. */
static void note_breakage(divergence *trouble, breakage known, const finding *error,
                          const run_view *owner) {
    double stride = fmax(length_of(error, owner) / fmax((double)error->ending.count - 1, 1), 1);
    double points = trouble->recoveries ? RELAPSE_POINTS * exp2(trouble->recoveries - 1.0) : 0;

    trouble->known = known;
    trouble->same_trouble_until = (double)owner->last_step + SAME_TROUBLE_POINTS * stride;
    trouble->to_recover = fmin(points, MAX_RELAPSE_POINTS) * stride;
    trouble->overdue_s = 0;
}

void divergence_begin(run_alerts *said, const report *latest, const alert_rules *rules) {
    const finding_list *findings = &latest->judged->findings;
    double old_until = said->events.old_until;
    if (rules->only_new_points || !said->events.has_old_trouble)
        return;

    for (size_t i = 0; i < findings->count; i++) {
        const finding *each = &findings->items[i];
        bool had_held = each->ending.is_lasting ? !(each->ending.became_lasting > old_until)
                                                : !latest->judged->is_active;
        if (each->is_error && !(each->time > old_until) && had_held)
            note_breakage(&said->trouble, BROKEN_BEFORE, each, &latest->view);
    }
}

static survey find_errors(const watched_trial *runs) {
    survey found = {0};

    for (size_t r = 0; r < runs->count; r++) {
        const finding_list *findings = &runs->reports[r].judged->findings;
        for (size_t i = 0; i < findings->count; i++) {
            const finding *each = &findings->items[i];
            found.has_errors |= each->is_error;
            if (each->kind == FINDING_BLOWUP)
                found.blowup_steps = length_of(each, &runs->reports[r].view);
            if (each->is_error && each->before.count)
                found.before = &each->before;
            if (each->is_error && each->is_training_loss && is_earlier(each, found.loss))
                found.loss = each;
        }
    }
    return found;
}

/* A side metric has an error only because the loss has, and must not make a blip of that last. */
static bool may_be_cause(const finding *error, const survey *found, breakage known) {
    if (!error->is_error)
        return false;
    if (known > BROKEN_BEFORE)
        return known != BROKEN_LOSS && error->is_training_loss;
    return !found->loss || breakage_of(error) != BROKEN_SIDE_METRIC;
}

/* Whether an error of this run is news even if its points are not dated so. */
static bool is_any_error_news(const run_alerts *said, const run_view *view,
                              const alert_rules *rules) {
    if (rules->only_new_points)
        return false;
    if (!view->was_in_first_load)
        return view->times.last == 0;
    return !said->events.has_old_trouble;
}

static void find_cause(survey *found, const report *latest, const run_alerts *said, breakage known,
                       const alert_rules *rules) {
    bool is_any_news = is_any_error_news(said, &latest->view, rules);
    const arrivals *events = &said->events;

    for (size_t i = 0; i < latest->judged->findings.count; i++) {
        const finding *each = &latest->judged->findings.items[i];
        const bad_streak *end = &each->ending;
        if (!may_be_cause(each, found, known) ||
            !(is_any_news || arrivals_is_new(events, (moment){end->last_step, end->last_time})))
            continue;

        /* One new NaN on top of many old ones is not three. */
        bool is_anew =
            arrivals_is_new(events, (moment){end->became_lasting_step, end->became_lasting}) ||
            arrivals_is_new(events, (moment){end->lasting_from_step, end->lasting_from});
        found->has_lasted |= end->is_lasting && (is_any_news || is_anew);
        found->is_nonfinite |= each->kind == FINDING_NONFINITE;
        if (is_earlier(each, found->cause)) {
            found->cause = each;
            found->owner = &latest->view;
        }
    }
}

static void look_for_divergence(divergence *trouble, survey *found, const watched_trial *runs,
                                const alert_rules *rules, trial_stage stage, double now_s) {
    if (trouble->known == BROKEN_NETWORK && found->loss &&
        (double)found->loss->step <= trouble->same_trouble_until)
        trouble->known = BROKEN_LOSS;
    for (size_t i = 0; i < runs->count; i++)
        find_cause(found, &runs->reports[i], runs->said[i], trouble->known, rules);

    /* Only points can tell a blow-up from a spike, however long the next one takes. */
    if (!found->is_nonfinite)
        trouble->overdue_s = 0;
    else if (trouble->overdue_s == 0)
        trouble->overdue_s = now_s + HOLD_S;

    bool is_overdue = found->is_nonfinite && (stage == TRIAL_OVER || now_s >= trouble->overdue_s);
    if (!found->has_lasted && !is_overdue)
        return;

    rules->deliver(rules->context,
                   &(alert){ALERT_DIVERGED, found->owner, found->cause, found->before, 0});
    note_breakage(trouble, found->loss ? BROKEN_LOSS : breakage_of(found->cause), found->cause,
                  found->owner);
}

/* If the runs that were broken have gone, nothing has recovered. */
static void recover(divergence *trouble, const watched_trial *runs, const alert_rules *rules) {
    const run_view *mended = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        if (runs->said[i]->was_broken && !mended)
            mended = &runs->reports[i].view;
        runs->said[i]->was_broken = false;
    }
    if (mended)
        rules->deliver(rules->context, &(alert){.kind = ALERT_RECOVERED, .run = mended});
    *trouble = (divergence){.recoveries = trouble->recoveries + 1};
}

static divergence merge_copies(const watched_trial *runs) {
    divergence worst = runs->said[0]->trouble;

    for (size_t i = 1; i < runs->count; i++) {
        const divergence *each = &runs->said[i]->trouble;
        int order = COMPARE(each->known, worst.known);

        order = order ? order : COMPARE(each->recoveries, worst.recoveries);
        order = order ? order : COMPARE(each->overdue_s, worst.overdue_s);
        worst = order > 0 ? *each : worst;
    }
    return worst;
}

double divergence_update(const watched_trial *runs, const alert_rules *rules, trial_stage stage,
                         double now_s) {
    divergence trouble = merge_copies(runs);
    survey found = find_errors(runs);
    double step = -INFINITY;
    size_t restarts = 0;

    for (size_t i = 0; i < runs->count; i++) {
        const run_view *view = &runs->reports[i].view;
        step = view->has_last_step ? fmax(step, (double)view->last_step) : step;
        restarts += view->restarts.count + view->is_resume;
    }

    look_for_divergence(&trouble, &found, runs, rules, stage, now_s);
    if (found.has_errors) {
        trouble.last_broken = step;
        trouble.to_recover = fmax(trouble.to_recover, BLOWUP_LENGTHS * found.blowup_steps);
        trouble.restarts = restarts;
    } else if (trouble.known) {
        bool went_back = restarts != trouble.restarts || step < trouble.last_broken;
        if (went_back || stage != TRIAL_ACTIVE || step >= trouble.last_broken + trouble.to_recover)
            recover(&trouble, runs, rules);
    }

    for (size_t i = 0; i < runs->count; i++) {
        runs->said[i]->trouble = trouble;
        runs->said[i]->was_broken |= trouble.known && runs->reports[i].judged->first;
    }
    return trouble.overdue_s > 0 ? trouble.overdue_s : INFINITY;
}
