#include "terminal/ranking.h"

#include "base/map.h"
#include "os/terminal.h"

static concern concern_of(const verdict *judged) {
    if (judged->state == STATE_OK)
        return judged->notes.count ? CONCERN_NOTES : CONCERN_NONE;
    if (judged->state == STATE_DIVERGED)
        return CONCERN_DIVERGED;
    return judged->crash ? CONCERN_CRASHED : CONCERN_WARNING;
}

static int compare_ranked(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    int order = COMPARE(b->worst == CONCERN_DIVERGED, a->worst == CONCERN_DIVERGED);

    if (!order)
        order = COMPARE(b->worst == CONCERN_CRASHED, a->worst == CONCERN_CRASHED);
    if (!order)
        order = COMPARE(b->is_active, a->is_active);
    if (!order)
        order = COMPARE(b->worst, a->worst);
    if (!order && !a->is_active)
        order = COMPARE(floor(b->last_time / 60), floor(a->last_time / 60));
    return order ? order : terminal_compare_names(a->name, b->name);
}

static const outcome *ending_of(const ranked *subject) {
    for (size_t i = 0; i < subject->run_count && !subject->is_active; i++) {
        const run_view *view = &subject->runs[i].view;
        if (view->outcome.kind && (view->times.last == subject->last_time ||
                                   outcome_stands_after(&view->outcome, subject->last_time)))
            return &view->outcome;
    }
    return NULL;
}

/* A folder that has only a job's record is no training, beside those that the job wrote. */
static bool is_bystander(const ranked *subject) {
    return subject->run_count == 1 && subject->runs->view.is_only_record && !subject->ending &&
           subject->worst == CONCERN_NONE;
}

static ranking rank(const report_list *reports, const char *dot_run, bool joins_trials) {
    ranking all = {0};

    for (size_t i = 0; i < reports->count; i++) {
        const report *run = &reports->items[i];
        const char *name = (joins_trials ? run->view.trial : run->view.name)->text;
        if (!joins_trials || !i || strcmp(name, reports->items[i - 1].view.trial->text) != 0)
            *list_add(&all) = (ranked){.name = strcmp(name, ".") ? name : dot_run, .runs = run};

        ranked *into = &all.items[all.count - 1];
        concern own = concern_of(run->judged);
        into->run_count++;
        into->worst = own > into->worst ? own : into->worst;
        into->is_active |= run->judged->is_active;
        into->last_time = fmax(into->last_time, run->view.times.last);
    }
    for (size_t i = 0; i < all.count; i++)
        all.items[i].ending = ending_of(&all.items[i]);
    for (size_t i = all.count; i-- > 0 && all.count > 1;) {
        if (is_bystander(&all.items[i]))
            list_remove(&all, i);
    }
    list_sort(&all, compare_ranked);
    return all;
}

static span trial_key(const ranked *run) {
    const char *name = run->runs->view.trial->text;
    return (span){(const uint8_t *)name, strlen(name)};
}

static void find_troubled_peers(ranking *runs) {
    map worst_by_trial = {0};

    for (size_t i = 0; i < runs->count; i++) {
        ranked *each = &runs->items[i];
        const ranked *worst = map_get(&worst_by_trial, trial_key(each));
        if (each->worst > (worst ? worst->worst : CONCERN_NONE))
            map_put(&worst_by_trial, trial_key(each), each);
    }
    for (size_t i = 0; i < runs->count; i++) {
        ranked *each = &runs->items[i];
        const ranked *worst = map_get(&worst_by_trial, trial_key(each));
        each->troubled_peer = worst && each->worst == CONCERN_NONE ? worst->runs : NULL;
    }
    map_free(&worst_by_trial);
}

ranking ranking_of_runs(const report_list *reports, const char *dot_run) {
    ranking runs = rank(reports, dot_run, false);

    find_troubled_peers(&runs);
    return runs;
}

static int compare_trials(const void *left, const void *right) {
    const report *a = left, *b = right;
    int order = strcmp(a->view.trial->text, b->view.trial->text);

    return order ? order : strcmp(a->view.name->text, b->view.name->text);
}

ranking ranking_of_trials(report_list *reports, const char *dot_run) {
    list_sort(reports, compare_trials);
    return rank(reports, dot_run, true);
}

const char *ranking_noun(const ranking *all) {
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].run_count > 1)
            return "trial";
    }
    return "run";
}

void ranking_put_totals(screen *out, const ranking *all) {
    size_t with[CONCERN_DIVERGED + 1] = {0}, active = 0, ended = 0;

    for (size_t i = 0; i < all->count; i++) {
        with[all->items[i].worst]++;
        active += all->items[i].is_active;
        ended += all->items[i].ending != NULL;
    }

    screen_printf(out, PLAIN, "%zu %s%s: ", all->count, ranking_noun(all),
                  all->count == 1 ? "" : "s");
    screen_printf(out, with[CONCERN_DIVERGED] ? RED : PLAIN, "%zu diverged",
                  with[CONCERN_DIVERGED]);
    if (with[CONCERN_CRASHED]) {
        screen_put(out, PLAIN, ", ");
        screen_printf(out, RED, "%zu crashed", with[CONCERN_CRASHED]);
    }
    if (with[CONCERN_WARNING])
        screen_printf(out, PLAIN, ", %zu with warnings", with[CONCERN_WARNING]);
    if (with[CONCERN_NOTES])
        screen_printf(out, PLAIN, ", %zu with notes", with[CONCERN_NOTES]);
    screen_printf(out, PLAIN, "; %zu active, %zu quiet", active, all->count - active - ended);
    if (ended)
        screen_printf(out, PLAIN, ", %zu ended", ended);
    screen_end_paragraph(out, 0);
}

style ranking_style(const ranked *each) {
    if (each->worst == CONCERN_NONE && !each->troubled_peer)
        return each->is_active && !each->runs->judged->lacks_loss ? GREEN : PLAIN;
    return each->worst >= CONCERN_CRASHED ? RED : YELLOW;
}
