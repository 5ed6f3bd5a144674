#include "alerts/alerter.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/thread.h"

/* Judging a busy run takes at most about a twentieth of a core, however many tags it has. */
static const double REST_PER_WORK = 20, MIN_REST_S = 0.05, MAX_REST_S = 1;

/* Due times are wall times, and that clock can jump. */
static const double MAX_WAIT_S = 10;

typedef struct {
    label *name;
    run_alerts said;
} known_run;

struct alerter {
    store *data;
    verdict_cache *verdicts;
    alert_rules rules;
    map runs;
    bool has_seen_write;
    atomic_bool is_all_quiet;
    pthread_t thread;
};

static void known_run_free(known_run *known) {
    label_release(known->name);
    free(known);
}

static void look_at(alerter *self, label *run_name) {
    const char *name = run_name->text;
    selection one = selection_of_run(&name);
    report_list reports = verdict_cache_report(self->verdicts, &one);
    known_run *known = map_get(&self->runs, span_of(name));

    if (reports.count && !known) {
        known = must_zalloc(1, sizeof *known);
        known->name = label_retain(run_name);
        map_put(&self->runs, span_of(name), known);
    }

    if (reports.count) {
        alerts_update(&known->said, reports.items, &self->rules, clock_wall_s());
        self->has_seen_write |= known->said.has_new_events;
    } else if (known) {
        map_remove(&self->runs, span_of(name));
        verdict_cache_forget(self->verdicts, name);
        known_run_free(known);
    }
    reports_free(&reports);
}

static void add_due_runs(const alerter *self, label_list *names) {
    double now = clock_wall_s();
    size_t position = 0;

    for (const known_run *each; (each = map_next(&self->runs, &position));) {
        if (each->said.due < now)
            *list_add(names) = label_retain(each->name);
    }
}

/* Notes whether all is quiet, and returns the time until a run is due. */
static double take_stock(alerter *self) {
    double due = INFINITY;
    bool any_active = false;
    size_t position = 0;

    for (const known_run *each; (each = map_next(&self->runs, &position));) {
        due = fmin(due, each->said.due);
        any_active |= each->said.is_active || each->said.is_ahead;
    }
    atomic_store(&self->is_all_quiet, self->has_seen_write && self->runs.count && !any_active);
    return fmin(fmax(due - clock_wall_s(), 0), MAX_WAIT_S);
}

static void *run_alerter(void *argument) {
    alerter *self = argument;
    label_list changed = {0};
    uint64_t revision = 0;
    double wait_s = 0;

    store_wait_loaded(self->data, INFINITY);
    while (store_wait_change(self->data, &revision, wait_s, &changed) != WAIT_CLOSED) {
        double began_s = clock_thread_cpu_s();
        add_due_runs(self, &changed);
        for (size_t i = 0; i < changed.count; i++)
            look_at(self, changed.items[i]);
        labels_free(&changed);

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

void alerter_stop(alerter *self) {
    size_t position = 0;

    if (!self)
        return;
    pthread_join(self->thread, NULL);
    for (known_run *each; (each = map_next(&self->runs, &position));)
        known_run_free(each);
    map_free(&self->runs);
    free(self);
}
