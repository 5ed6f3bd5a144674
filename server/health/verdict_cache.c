#include "health/verdict_cache.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/thread.h"
#include "os/processor.h"

/* A large sweep is judged on several cores. */
enum { RUNS_FOR_A_THREAD = 256, RUNS_AT_A_TIME = 32, MAX_HELPERS = 3 };

typedef struct {
    label *name;
    uint64_t trial_stamp;
    uint64_t revision; /* of the store, just before its view was taken */
    verdict *judged;
} kept_verdict;

/* The lock guards the map alone. Two threads may judge the same run, which only wastes a little. */
struct verdict_cache {
    store *data;
    const health_options *options;
    pthread_mutex_t lock;
    map kept;
};

verdict_cache *verdict_cache_new(store *data, const health_options *options) {
    verdict_cache *verdicts = must_zalloc(1, sizeof *verdicts);

    verdicts->data = data;
    verdicts->options = options;
    pthread_mutex_init(&verdicts->lock, NULL);
    return verdicts;
}

static void kept_free(kept_verdict *entry) {
    if (!entry)
        return;
    label_release(entry->name);
    verdict_release(entry->judged);
    free(entry);
}

void verdict_cache_free(verdict_cache *verdicts) {
    size_t position = 0;

    if (!verdicts)
        return;
    for (kept_verdict *entry; (entry = map_next(&verdicts->kept, &position));)
        kept_free(entry);
    map_free(&verdicts->kept);
    pthread_mutex_destroy(&verdicts->lock);
    free(verdicts);
}

/* `entry` may be NULL. */
static void replace(verdict_cache *verdicts, const char *run_name, kept_verdict *entry) {
    pthread_mutex_lock(&verdicts->lock);
    kept_verdict *old = map_get(&verdicts->kept, span_of(run_name));
    if (entry)
        map_put(&verdicts->kept, span_of(entry->name->text), entry);
    else
        map_remove(&verdicts->kept, span_of(run_name));
    pthread_mutex_unlock(&verdicts->lock);

    kept_free(old);
}

void verdict_cache_forget(verdict_cache *verdicts, const char *run_name) {
    replace(verdicts, run_name, NULL);
}

static void keep(verdict_cache *verdicts, const report *made, uint64_t revision) {
    kept_verdict *entry = must_alloc(sizeof *entry);

    *entry = (kept_verdict){label_retain(made->view.name), made->view.trial_stamp, revision,
                            verdict_retain(made->judged)};
    replace(verdicts, made->view.name->text, entry);
}

/* `viewed_by` is a revision from after the view was taken. A verdict that is newer than that will
 * do too, or each run of a trial that is being written would have all of it judged again.
 */
static verdict *recall(verdict_cache *verdicts, const run_view *view, uint64_t viewed_by,
                       double now) {
    bool is_active = health_is_active(view, verdicts->options, now);
    verdict *found = NULL;

    pthread_mutex_lock(&verdicts->lock);
    const kept_verdict *entry = map_get(&verdicts->kept, span_of(view->name->text));
    if (entry && (entry->trial_stamp == view->trial_stamp || entry->revision >= viewed_by) &&
        entry->judged->is_active == is_active)
        found = verdict_retain(entry->judged);
    pthread_mutex_unlock(&verdicts->lock);
    return found;
}

static shortlist *recall_shortlist(verdict_cache *verdicts, const char *run_name) {
    pthread_mutex_lock(&verdicts->lock);
    const kept_verdict *entry = map_get(&verdicts->kept, span_of(run_name));
    shortlist *found = entry ? shortlist_retain(entry->judged->next) : NULL;
    pthread_mutex_unlock(&verdicts->lock);
    return found;
}

/* Returns false if the shortlist has not sufficed. */
static bool try_trial(verdict_cache *verdicts, const char *run_name, const shortlist *earlier,
                      health_scratch *scratch, double now, report_list *reports) {
    uint64_t revision = store_read_status(verdicts->data).revision;
    run_view_list runs = view_trial(verdicts->data, run_name, shortlist_focus(earlier), now);
    verdict **judged = must_alloc(runs.count * sizeof(verdict *));
    bool is_done =
        !runs.count || health_judge(scratch, &runs, earlier, verdicts->options, now, judged);

    for (size_t i = 0; is_done && i < runs.count; i++) {
        report *made = list_add(reports);
        *made = (report){runs.items[i], judged[i],
                         health_next_change(&runs.items[i].times, verdicts->options, now)};
        series_views_free(&made->view.series);
        series_views_free(&made->view.machine);
        keep(verdicts, made, revision);
    }
    runs.count = is_done ? 0 : runs.count;
    run_views_free(&runs);
    free(judged);
    return is_done;
}

/* Looks at the run's whole trial, now with its series, and keeps the verdict of each of its runs.
 */
static report_list judge_trial(verdict_cache *verdicts, const char *run_name,
                               health_scratch *scratch, double now) {
    shortlist *earlier = recall_shortlist(verdicts, run_name);
    report_list reports = {0};

    if (!try_trial(verdicts, run_name, earlier, scratch, now, &reports))
        try_trial(verdicts, run_name, NULL, scratch, now, &reports);
    shortlist_release(earlier);
    return reports;
}

/* The view that was asked about makes way, so that it is of the verdict's instant. Leaves no
 * verdict if the run has gone meanwhile.
 */
static void judge_afresh(verdict_cache *verdicts, report *made, health_scratch *scratch,
                         double now) {
    report_list reports = judge_trial(verdicts, made->view.name->text, scratch, now);

    for (size_t i = 0; i < reports.count; i++) {
        if (strcmp(reports.items[i].view.name->text, made->view.name->text) == 0) {
            report stale = *made;
            *made = reports.items[i];
            reports.items[i] = stale;
        }
    }
    reports_free(&reports);
}

/* Reports that threads fill in together. Neighbours go to one thread, as they may share a trial. */
typedef struct {
    verdict_cache *verdicts;
    report_list *reports;
    uint64_t viewed_by;
    double now;
    atomic_size_t next;
} shared_work;

static void *fill_in(void *argument) {
    shared_work *work = argument;
    size_t count = work->reports->count;
    health_scratch scratch = health_scratch_new();

    for (size_t from; (from = atomic_fetch_add(&work->next, RUNS_AT_A_TIME)) < count;) {
        for (size_t i = from; i < count && i < from + RUNS_AT_A_TIME; i++) {
            report *made = &work->reports->items[i];
            made->judged = made->judged
                               ? made->judged
                               : recall(work->verdicts, &made->view, work->viewed_by, work->now);
            if (!made->judged)
                judge_afresh(work->verdicts, made, &scratch, work->now);
        }
    }
    health_scratch_free(&scratch);
    return NULL;
}

static void judge_missing(shared_work *work, size_t missing) {
    pthread_t helpers[MAX_HELPERS];
    size_t count = 0;

    while (count < MAX_HELPERS && missing > (count + 1) * RUNS_FOR_A_THREAD &&
           (int)count + 1 < processor_count() && thread_start(&helpers[count], fill_in, work))
        count++;
    fill_in(work);
    while (count)
        pthread_join(helpers[--count], NULL);
}

report_list verdict_cache_report(verdict_cache *verdicts, const selection *which) {
    double now = clock_wall_s();
    run_view_list views = view_runs(verdicts->data, which, now);
    uint64_t viewed_by = store_read_status(verdicts->data).revision;
    report_list reports = {0};
    size_t missing = 0, kept = 0;

    for (size_t i = 0; i < views.count; i++) {
        report *made = list_add(&reports);
        *made = (report){.view = views.items[i],
                         .judged = recall(verdicts, &views.items[i], viewed_by, now)};
        missing += !made->judged;
    }
    list_free(&views);
    if (missing)
        judge_missing(&(shared_work){verdicts, &reports, viewed_by, now, 0}, missing);

    for (size_t i = 0; i < reports.count; i++) {
        report made = reports.items[i];
        made.next_change = health_next_change(&made.view.times, verdicts->options, now);
        if (made.judged)
            reports.items[kept++] = made;
        else
            run_view_free(&made.view);
    }
    reports.count = kept;
    return reports;
}

report_list verdict_cache_report_trial(verdict_cache *verdicts, const char *run_name) {
    health_scratch scratch = health_scratch_new();
    report_list reports = judge_trial(verdicts, run_name, &scratch, clock_wall_s());

    health_scratch_free(&scratch);
    return reports;
}

void reports_free(report_list *reports) {
    for (size_t i = 0; i < reports->count; i++) {
        run_view_free(&reports->items[i].view);
        verdict_release(reports->items[i].judged);
    }
    list_free(reports);
}
