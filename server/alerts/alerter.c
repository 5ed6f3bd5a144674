#include "alerts/alerter.h"

#include "alerts/departed.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/thread.h"

/* Judging a busy run takes at most about a twentieth of a core, however many tags it has. */
static const double REST_PER_WORK = 20, MIN_REST_S = 0.05, MAX_REST_S = 1;

/* An absurd date must not make a wait that overflows a clock. */
static const double MAX_WAIT_S = 3600;

/* The files of a folder that was renamed are all found within this time. */
static const double RETURN_S = 5;

typedef struct {
    label *name, *trial;
    run_alerts said;
    uint64_t round;     /* in which it was last looked at */
    double new_until_s; /* until when it may turn out to be a departed run */
} known_run;

struct alerter {
    store *data;
    verdict_cache *verdicts;
    alert_rules rules;
    map runs;
    departed_list gone;
    uint64_t round;
    bool has_seen_write;
    atomic_bool is_all_quiet;
    _Atomic uint64_t revision_seen;
    pthread_t thread;
};

static void known_run_free(known_run *known) {
    label_release(known->name);
    label_release(known->trial);
    free(known);
}

static known_run *recognise(alerter *self, const run_view *view, double now_s) {
    known_run *known = map_get(&self->runs, span_of(view->name->text));

    if (!known) {
        known = must_zalloc(1, sizeof *known);
        known->name = label_retain(view->name);
        map_put(&self->runs, span_of(known->name->text), known);
    }
    if (!known->said.is_known)
        known->new_until_s = now_s + RETURN_S;
    if (now_s < known->new_until_s && !view->was_in_first_load &&
        departed_take(&self->gone, view, &known->said, now_s))
        known->new_until_s = 0;

    label_release(known->trial);
    known->trial = label_retain(view->trial);
    known->round = self->round;
    return known;
}

static void look_at_trial_of(alerter *self, const char *run_name) {
    const known_run *known = map_get(&self->runs, span_of(run_name));
    if (known && known->round == self->round)
        return;

    report_list reports = verdict_cache_report_trial(self->verdicts, run_name);
    run_alerts **said = must_alloc(reports.count * sizeof(run_alerts *));
    instant now = clock_now();

    for (size_t i = 0; i < reports.count; i++)
        said[i] = &recognise(self, &reports.items[i].view, now.monotonic_s)->said;
    if (reports.count)
        alerts_update(&(watched_trial){reports.items, said, reports.count}, &self->rules, now);
    for (size_t i = 0; i < reports.count; i++)
        self->has_seen_write |= said[i]->events.has_new_events;

    free(said);
    reports_free(&reports);
}

static bool has_gone(store *data, const char *run_name) {
    selection one = selection_of_run(&run_name);
    label_list names = view_run_names(data, &one.runs);
    bool is_gone = !names.count;

    labels_free(&names);
    return is_gone;
}

/* Adds the trials that have lost a run to `bereft`. */
static void see_off(alerter *self, const label_list *changed, label_list *bereft) {
    for (size_t i = 0; i < changed->count; i++) {
        const char *name = changed->items[i]->text;
        known_run *known = map_get(&self->runs, span_of(name));
        if (!known || !has_gone(self->data, name))
            continue;

        *list_add(bereft) = label_retain(known->trial);
        departed_add(&self->gone, known->name, &known->said, clock_monotonic_s());
        map_remove(&self->runs, span_of(name));
        verdict_cache_forget(self->verdicts, name);
        known_run_free(known);
    }
}

static void add_due_runs(const alerter *self, const label_list *bereft, label_list *names) {
    double now_s = clock_monotonic_s();
    size_t position = 0;
    map trials = {0};

    for (size_t i = 0; i < bereft->count; i++)
        map_put(&trials, span_of(bereft->items[i]->text), bereft->items[i]);
    for (const known_run *each; (each = map_next(&self->runs, &position));) {
        if (each->said.due_s < now_s ||
            (trials.count && map_get(&trials, span_of(each->trial->text))))
            *list_add(names) = label_retain(each->name);
    }
    map_free(&trials);
}

/* The runs that have gone come first, so that each is known again if it was only renamed. */
static void look_around(alerter *self, label_list *changed) {
    label_list bereft = {0};

    self->round++;
    see_off(self, changed, &bereft);
    add_due_runs(self, &bereft, changed);
    for (size_t i = 0; i < changed->count; i++)
        look_at_trial_of(self, changed->items[i]->text);
    labels_free(&bereft);
}

/* Notes whether all is quiet, and returns the time until a run is due. */
static double take_stock(alerter *self) {
    double due_s = INFINITY;
    bool any_active = false;
    size_t position = 0;

    for (const known_run *each; (each = map_next(&self->runs, &position));) {
        due_s = fmin(due_s, each->said.due_s);
        any_active |= each->said.is_active;
    }
    atomic_store(&self->is_all_quiet, self->has_seen_write && self->runs.count && !any_active);
    return fmin(fmax(due_s - clock_monotonic_s(), 0), MAX_WAIT_S);
}

static void *run_alerter(void *argument) {
    alerter *self = argument;
    label_list changed = {0};
    uint64_t revision = 0;
    double wait_s = 0;

    store_wait_loaded(self->data, INFINITY);
    while (store_wait_change(self->data, &revision, wait_s, &changed) != WAIT_CLOSED) {
        double began_s = clock_thread_cpu_s();
        look_around(self, &changed);
        labels_free(&changed);
        self->revision_seen = revision;

        wait_s = take_stock(self);
        double rest_s = (clock_thread_cpu_s() - began_s) * REST_PER_WORK;
        store_wait_closed(self->data, fmin(fmax(rest_s, MIN_REST_S), MAX_REST_S));
    }
    return NULL;
}

alerter *alerter_start(store *data, verdict_cache *verdicts, alert_rules rules) {
    alerter *self = must_zalloc(1, sizeof *self);

    self->data = data;
    self->verdicts = verdicts;
    self->rules = rules;
    if (thread_start(&self->thread, run_alerter, self))
        return self;
    free(self);
    return NULL;
}

bool alerter_saw_it_all_go_quiet(alerter *self) {
    return atomic_load(&self->is_all_quiet);
}

void alerter_catch_up(alerter *self, double deadline_s) {
    const double tick_s = 0.005;
    uint64_t revision = store_read_status(self->data).revision;

    while (self->revision_seen < revision && clock_monotonic_s() < deadline_s)
        clock_sleep(tick_s);
}

void alerter_stop(alerter *self) {
    size_t position = 0;

    if (!self)
        return;
    pthread_join(self->thread, NULL);
    for (known_run *each; (each = map_next(&self->runs, &position));)
        known_run_free(each);
    map_free(&self->runs);
    departed_free(&self->gone);
    free(self);
}
