#include "health/health.h"

#include "base/memory.h"

enum { MIN_QUIET_S = 10 * 60, MAX_QUIET_S = 24 * 60 * 60, PAUSES_UNTIL_QUIET = 3 };

double health_quiet_after_s(const timeline *times, const health_options *options) {
    if (options->quiet_after_s > 0)
        return options->quiet_after_s;
    return fmin(fmax(PAUSES_UNTIL_QUIET * times->longest_pause_s, MIN_QUIET_S), MAX_QUIET_S);
}

double health_newest_time(const timeline *times, double now) {
    return times->last > now + CLOCK_TOLERANCE_S ? times->latest : times->last;
}

bool health_is_active(const run_view *view, const health_options *options, double now) {
    const timeline *times = &view->times;
    double newest = health_newest_time(times, now);

    return !view->outcome.kind && newest > 0 && newest <= now + CLOCK_TOLERANCE_S &&
           now - newest <= health_quiet_after_s(times, options);
}

double health_next_change(const timeline *times, const health_options *options, double now) {
    const double moments[] = {health_newest_time(times, now) + health_quiet_after_s(times, options),
                              times->latest - CLOCK_TOLERANCE_S, times->last - CLOCK_TOLERANCE_S};
    double next = INFINITY;

    for (size_t i = 0; i < COUNT_OF(moments); i++)
        next = moments[i] >= now ? fmin(next, moments[i]) : next;
    return next;
}

static void conclude(verdict *made) {
    const finding_list *findings = &made->findings;

    for (size_t i = 0; i < findings->count && !made->first; i++)
        made->first = findings->items[i].is_error ? &findings->items[i] : NULL;
    for (size_t i = 0; i < findings->count && !made->crash; i++)
        made->crash = findings->items[i].kind == FINDING_CRASHED ? &findings->items[i] : NULL;
    made->state = made->first ? STATE_DIVERGED : findings->count ? STATE_WARNING : STATE_OK;
}

static bool is_scalar(const trial_series *each) {
    return each->view->kind == KIND_SCALAR;
}

static bool is_objective(const trial_series *each) {
    const tag_meaning *meaning = &each->meaning;

    return is_training_loss(each) || (meaning->role == ROLE_SCORE && meaning->is_game) ||
           (meaning->may_be_loss && !split_is_held_out(meaning->split));
}

/* Takes over the findings. */
static void give_verdicts(const trial *judged, finding_list *all, const health_options *options,
                          verdict **verdicts) {
    shortlist *next = shortlist_make(judged, all);
    bool lacks_loss =
        trial_has_series(judged, is_scalar) && !trial_has_series(judged, is_objective);

    for (size_t i = 0; i < judged->runs->count; i++) {
        verdicts[i] = must_zalloc(1, sizeof(verdict));
        atomic_init(&verdicts[i]->references, 1);
        verdicts[i]->is_active = judged->is_active[i];
        verdicts[i]->lacks_loss = lacks_loss;
        verdicts[i]->moving = progress_of(judged, i, options->total_steps);
        verdicts[i]->next = shortlist_retain(next);
    }
    for (size_t i = 0; i < all->count; i++) {
        finding *each = &all->items[i];
        verdict *owner = verdicts[each->run_index];
        finding_list *into = finding_kind_is_note(each->kind) ? &owner->notes : &owner->findings;
        each->about = NULL;
        *list_add(into) = *each;
    }
    for (size_t i = 0; i < judged->runs->count; i++) {
        conclude(verdicts[i]);
        if (verdicts[i]->state != STATE_DIVERGED)
            verdicts[i]->resumed = resume_find_past(judged, i);
    }
    shortlist_release(next);
    list_free(all);
}

bool health_judge(health_scratch *scratch, const run_view_list *runs, const shortlist *earlier,
                  const health_options *options, double now, verdict **verdicts) {
    bool *is_active = must_alloc(runs->count * sizeof *is_active);
    for (size_t i = 0; i < runs->count; i++)
        is_active[i] = health_is_active(&runs->items[i], options, now);

    trial judged = trial_open(runs, is_active, options, scratch);
    judged.earlier = runs->items[0].is_narrowed ? earlier : NULL;

    finding_list all = rules_apply(&judged);
    bool has_sufficed = !judged.earlier || shortlist_has_sufficed(&judged);
    if (has_sufficed)
        give_verdicts(&judged, &all, options, verdicts);

    findings_free(&all);
    trial_close(&judged);
    free(is_active);
    return has_sufficed;
}

verdict *verdict_retain(verdict *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void verdict_release(verdict *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;

    findings_free(&shared->findings);
    findings_free(&shared->notes);
    label_release(shared->resumed.tag);
    shortlist_release(shared->next);
    free(shared);
}

const char *run_state_name(run_state state) {
    static const char *const names[] = {"ok", "warning", "diverged"};
    return names[state];
}
