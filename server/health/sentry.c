#include "health/sentry.h"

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
} tracked_run;

struct sentry {
    store *data;
    monitor *verdicts;
    alert_rules rules;
    map runs;
    bool has_seen_write;
    atomic_bool is_all_quiet;
    pthread_t thread;
};

static void tracked_free(tracked_run *tracked) {
    label_release(tracked->name);
    free(tracked);
}

static void look_at(sentry *watcher, label *run_name) {
    const char *name = run_name->text;
    selection one = selection_of_run(&name);
    report_list reports = monitor_report(watcher->verdicts, &one);
    tracked_run *tracked = map_get(&watcher->runs, span_of(name));

    if (reports.count && !tracked) {
        tracked = must_zalloc(1, sizeof *tracked);
        tracked->name = label_retain(run_name);
        map_put(&watcher->runs, span_of(name), tracked);
    }

    if (reports.count) {
        alerts_update(&tracked->said, reports.items, &watcher->rules, clock_wall_s());
        watcher->has_seen_write |= tracked->said.has_new_events;
    } else if (tracked) {
        map_remove(&watcher->runs, span_of(name));
        monitor_forget(watcher->verdicts, name);
        tracked_free(tracked);
    }
    reports_free(&reports);
}

static void add_due_runs(const sentry *watcher, label_list *names) {
    double now = clock_wall_s();
    size_t position = 0;

    for (const tracked_run *each; (each = map_next(&watcher->runs, &position));) {
        if (each->said.due < now)
            *list_add(names) = label_retain(each->name);
    }
}

/* Notes whether all is quiet, and returns the time until a run is due. */
static double take_stock(sentry *watcher) {
    double due = INFINITY;
    bool any_active = false;
    size_t position = 0;

    for (const tracked_run *each; (each = map_next(&watcher->runs, &position));) {
        due = fmin(due, each->said.due);
        any_active |= each->said.is_active || each->said.is_ahead;
    }
    atomic_store(&watcher->is_all_quiet,
                 watcher->has_seen_write && watcher->runs.count && !any_active);
    return fmin(fmax(due - clock_wall_s(), 0), MAX_WAIT_S);
}

static void *keep_watch(void *argument) {
    sentry *watcher = argument;
    store_changes changes = {0};
    uint64_t revision = 0;
    double wait_s = 0;

    store_wait_loaded(watcher->data, INFINITY);
    while (store_wait_change(watcher->data, &revision, wait_s, &changes) != WAIT_CLOSED) {
        double began_s = clock_thread_cpu_s();
        add_due_runs(watcher, &changes.runs);
        for (size_t i = 0; i < changes.runs.count; i++)
            look_at(watcher, changes.runs.items[i]);
        store_changes_free(&changes);

        wait_s = take_stock(watcher);
        double rest_s = (clock_thread_cpu_s() - began_s) * REST_PER_WORK;
        store_wait_closed(watcher->data, fmin(fmax(rest_s, MIN_REST_S), MAX_REST_S));
    }
    return NULL;
}

sentry *sentry_start(store *data, monitor *verdicts, alert_rules rules) {
    sentry *watcher = must_zalloc(1, sizeof *watcher);

    watcher->data = data;
    watcher->verdicts = verdicts;
    watcher->rules = rules;
    if (thread_start(&watcher->thread, keep_watch, watcher))
        return watcher;
    free(watcher);
    return NULL;
}

bool sentry_saw_it_all_go_quiet(sentry *watcher) {
    return atomic_load(&watcher->is_all_quiet);
}

void sentry_stop(sentry *watcher) {
    size_t position = 0;

    if (!watcher)
        return;
    pthread_join(watcher->thread, NULL);
    for (tracked_run *each; (each = map_next(&watcher->runs, &position));)
        tracked_free(each);
    map_free(&watcher->runs);
    free(watcher);
}
