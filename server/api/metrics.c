/* /metrics, in Prometheus's text format. */
#include <sys/resource.h>

#include "api/routes.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"
#include "os/memory.h"
#include "query/backscan.h"

static void put_heading(buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void put_label(buffer *out, char opening, const char *key, const char *value) {
    buffer text = {0};

    text_append_with_nul(&text, value, span_of("␀"));
    buffer_printf(out, "%c%s=\"", opening, key);
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte == '\\' || byte == '"' || byte == '\n')
            buffer_putc(out, '\\');
        buffer_putc(out, (char)(byte == '\n' ? 'n' : byte));
    }
    buffer_putc(out, '"');
    buffer_free(&text);
}

/* `run` may be NULL. A sample of a run may have one more label, `key`. */
static void put_sample(buffer *out, const char *name, const label *run, const char *key,
                       const char *text, number value) {
    double real = number_to_double(value);

    buffer_puts(out, name);
    if (run)
        put_label(out, '{', "run", run->text);
    if (key)
        put_label(out, ',', key, text);
    buffer_puts(out, run ? "} " : " ");

    if (isfinite(real))
        number_print(out, value);
    else
        buffer_puts(out, number_nonfinite_name(real));
    buffer_putc(out, '\n');
}

static void put_gauge(buffer *out, const char *name, const char *help, uint64_t value) {
    put_heading(out, name, "gauge", help);
    put_sample(out, name, NULL, NULL, NULL, (number){value, NUMBER_UINT64});
}

static void put_process(buffer *out) {
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    double cpu_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    put_heading(out, "process_cpu_seconds_total", "counter", "Processor time used.");
    put_sample(out, "process_cpu_seconds_total", NULL, NULL, NULL, number_from_double(cpu_s));

    uint64_t resident_bytes = memory_resident_bytes();
    if (resident_bytes)
        put_gauge(out, "process_resident_memory_bytes", "Memory in use.", resident_bytes);
}

static void put_server(buffer *out, const store_status *status) {
    put_heading(out, "tailboard_build_info", "gauge", "Always 1, with the version as a label.");
    buffer_puts(out, "tailboard_build_info{version=\"" TAILBOARD_VERSION "\"} 1\n");
    put_gauge(out, "tailboard_loading", "1 until the first load ends.", status->loading);
    put_gauge(out, "tailboard_runs", "Runs found.", status->runs);
    put_gauge(out, "tailboard_series", "Series held.", status->series);
    put_gauge(out, "tailboard_points", "Points held, of every kind.", status->points);
    put_gauge(out, "tailboard_read_bytes", "Bytes of the event files that are read.",
              status->bytes_read);
    put_gauge(out, "tailboard_log_bytes", "Size of the event files.", status->bytes_total);
}

static void put_spill(buffer *out, budget_usage usage) {
    put_gauge(out, "tailboard_spilled_bytes", "Bytes of points that are on disk, not in memory.",
              usage.spilled_bytes);
    put_gauge(out, "tailboard_spill_failing", "1 while points cannot be moved to disk.",
              usage.error != 0);
}

/* The format wants each metric's samples together. Those from SCALAR on are for each tag. */
typedef enum {
    DIVERGED,
    ACTIVE,
    OUTCOME,
    LAST_WRITE,
    STEP,
    TOTAL_STEPS,
    SPEED,
    TIME_LEFT,
    FINDINGS,
    NOTES,
    SCALAR,
    NONFINITE,
    FAMILY_COUNT
} family;

static const struct {
    const char *name, *help;
    const char *key; /* of the label besides `run`, or NULL */
} families[FAMILY_COUNT] = {
    {"tailboard_run_diverged", "1 if the run has diverged.", NULL},
    {"tailboard_run_active", "1 if the run's newest event is recent, 0 if it is quiet.", NULL},
    {"tailboard_run_outcome", "1 for the way in which the run ended, if that is known.", "kind"},
    {"tailboard_run_last_write_timestamp_seconds", "Wall time of the run's newest event.", NULL},
    {"tailboard_run_step", "The step that the run has reached.", NULL},
    {"tailboard_run_total_steps", "The step at which the run is to end.", NULL},
    {"tailboard_run_steps_per_second", "The run's speed over its last points.", NULL},
    {"tailboard_run_eta_seconds", "The time that an active run has left at that speed.", NULL},
    {"tailboard_run_findings", "The run's errors and warnings of a kind, if it has any.", "kind"},
    {"tailboard_run_notes", "The run's notes of a kind, if it has any.", "kind"},
    {"tailboard_scalar", "The newest value of a scalar.", "tag"},
    {"tailboard_nonfinite_points", "Points that are or hold NaN or an infinity.", "tag"},
};

/* `text` is the value of the family's own label, if it has one. */
static void add(buffer *samples, family which, const label *run, const char *text, number value) {
    put_sample(&samples[which], families[which].name, run, families[which].key, text, value);
}

static void add_progress(buffer *samples, const label *run, const progress *moving) {
    if (!isnan(moving->total_steps))
        add(samples, TOTAL_STEPS, run, NULL, number_from_int((int64_t)moving->total_steps));
    if (!isnan(moving->steps_per_second))
        add(samples, SPEED, run, NULL, number_from_double(moving->steps_per_second));
    if (!isnan(moving->eta_seconds))
        add(samples, TIME_LEFT, run, NULL, number_from_double(moving->eta_seconds));
}

/* A sample of 0 for every kind would multiply the series of a sweep. */
static void add_kinds(buffer *samples, family which, const label *run, const finding_list *found) {
    int64_t counts[FINDING_KIND_COUNT] = {0};

    for (size_t i = 0; i < found->count; i++)
        counts[found->items[i].kind]++;
    for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        if (counts[kind])
            add(samples, which, run, finding_kind_name(kind), number_from_int(counts[kind]));
    }
}

static void add_run(buffer *samples, const report *each) {
    const run_view *view = &each->view;

    add(samples, DIVERGED, view->name, NULL,
        number_from_int(each->judged->state == STATE_DIVERGED));
    add(samples, ACTIVE, view->name, NULL, number_from_int(each->judged->is_active));
    if (view->outcome.kind)
        add(samples, OUTCOME, view->name, outcome_kind_name(view->outcome.kind),
            number_from_int(1));
    if (view->times.last > 0)
        add(samples, LAST_WRITE, view->name, NULL, number_from_double(view->times.last));
    if (view->has_last_step)
        add(samples, STEP, view->name, NULL, number_from_int(view->last_step));
    add_progress(samples, view->name, &each->judged->moving);
    add_kinds(samples, FINDINGS, view->name, &each->judged->findings);
    add_kinds(samples, NOTES, view->name, &each->judged->notes);
}

/* What is said of a tag. It takes a fraction of the text that says it, and of the series' view. */
typedef struct {
    label *run, *tag;
    number newest;
    uint64_t nonfinite;
    bool has_newest;
} tag_figures;

typedef struct {
    stream base;
    LIST(tag_figures) tags;
    family current;
    size_t next;
} tag_stream;

static void put_family_heading(buffer *out, family which) {
    put_heading(out, families[which].name, "gauge", families[which].help);
}

static bool next_sample(stream *base, buffer *out) {
    tag_stream *self = (tag_stream *)base;

    if (!self->next)
        put_family_heading(out, self->current);
    if (self->next == self->tags.count) {
        self->next = 0;
        return ++self->current < FAMILY_COUNT;
    }

    const tag_figures *each = &self->tags.items[self->next++];
    bool is_scalar = self->current == SCALAR;
    number value = is_scalar ? each->newest : (number){each->nonfinite, NUMBER_UINT64};
    if (!is_scalar || each->has_newest)
        put_sample(out, families[self->current].name, each->run, families[self->current].key,
                   each->tag->text, value);
    return true;
}

static void free_tags(stream *base) {
    tag_stream *self = (tag_stream *)base;

    for (size_t i = 0; i < self->tags.count; i++) {
        label_release(self->tags.items[i].run);
        label_release(self->tags.items[i].tag);
    }
    list_free(&self->tags);
    free(self);
}

/* A tag that was logged as two kinds has one set of labels, so its counts are added. */
static void add_tags(tag_stream *to, scan *walk, const series_view_list *views) {
    point_filter all = filter_all();
    tag_figures *figures = NULL;

    for (size_t i = 0; i < views->count; i++) {
        const series_view *view = &views->items[i];
        point newest;

        if (!figures || strcmp(figures->tag->text, view->tag->text) != 0) {
            figures = list_add(&to->tags);
            figures->run = label_retain(view->run);
            figures->tag = label_retain(view->tag);
        }
        if (view->kind == KIND_SCALAR && backscan_newest(view, &newest)) {
            figures->newest = point_value(&newest);
            figures->has_newest = true;
        }
        figures->nonfinite += scan_summarize(walk, view, &all).nonfinite;
    }
    to->base.held_bytes = to->tags.count * sizeof *figures;
}

/* Returns the stream of the metrics for each tag, which follow those for each run. */
static stream *put_runs(buffer *out, const api *from, const selection *which) {
    /* A tag filter narrows the per-tag metrics alone. It must not silence a run's alert. */
    selection runs = *which;
    runs.tags = (name_filter){0};

    report_list reports = verdict_cache_report(from->verdicts, &runs);
    buffer samples[SCALAR];
    scan *walk = scan_new();
    tag_stream *rest = must_alloc(sizeof *rest);

    *rest = (tag_stream){.base = {.next = next_sample, .free = free_tags}, .current = SCALAR};
    for (family each = 0; each < SCALAR; each++)
        samples[each] = FALLIBLE_BUFFER;
    for (size_t i = 0; i < reports.count; i++) {
        add_run(samples, &reports.items[i]);
        if (!reports.items[i].judged->is_active && name_filter_is_empty(&which->runs))
            continue;

        const char *name = reports.items[i].view.name->text;
        selection numeric = selection_of_run(&name);
        numeric.tags = which->tags;
        numeric.kinds = kinds_with_numbers();
        series_view_list views = view_series(from->data, &numeric);
        add_tags(rest, walk, &views);
        series_views_free(&views);
    }

    for (family each = 0; each < SCALAR; each++) {
        put_family_heading(out, each);
        buffer_append_buffer(out, &samples[each]);
        buffer_free(&samples[each]);
    }
    free(walk);
    reports_free(&reports);
    return &rest->base;
}

reply route_metrics(const api *from, const query *asked) {
    reply answer = reply_new("text/plain; version=0.0.4; charset=utf-8", NULL);
    store_status status = store_read_status(from->data);

    put_server(&answer.body, &status);
    put_spill(&answer.body, store_read_usage(from->data));
    if (!from->is_loaded_once)
        put_process(&answer.body);

    /* Half a run could show a NaN from before its resume, and set off an alert. */
    if (!status.loading)
        answer.rest = put_runs(&answer.body, from, &asked->which);
    return answer;
}
