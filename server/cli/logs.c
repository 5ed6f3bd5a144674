#include "cli/logs.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/print.h"
#include "cli/related.h"
#include "cli/signals.h"

/* Progress starts once a load has taken a while. A file gets a line now and then. */
static const double PROGRESS_AFTER_S = 0.5, PROGRESS_TICK_S = 0.1, PROGRESS_LINE_S = 5;

void logs_open(logs *opened, const options *chosen) {
    const string_list *paths = &chosen->tail.paths;
    spill_options overflow = {chosen->spill_folder, paths};
    store *data = store_new_within(chosen->memory_bytes, overflow);

    *opened = (logs){.answers = {.data = data,
                                 .verdicts = verdict_cache_new(data, &chosen->health),
                                 .judging = &chosen->health,
                                 .alerts = alert_feed_new(data),
                                 .logdirs = paths},
                     .dot_run = text_clean(span_of(paths->count == 1 ? paths->items[0] : ".")),
                     .reading = chosen->tail,
                     .began = clock_now(),
                     .overflow = overflow};
    opened->reading.quiet_after_s = health_quiet_after_s(&(timeline){0}, &chosen->health);
    opened->reading.kept = cache_new(&chosen->caching, paths);
}

bool logs_follow(logs *opened) {
    if (spill_check_options(&opened->overflow))
        opened->follower = tail_start(opened->answers.data, &opened->reading);
    return opened->follower != NULL;
}

static void deliver(void *context, const alert *raised) {
    logs *opened = context;
    char *message = alert_message(raised, opened->dot_run);
    char *line = alert_to_json(raised, message);

    if (!opened->listener.hear)
        log_message("alert: %s", message);
    alert_feed_add(opened->answers.alerts, line);
    if (opened->on_alert)
        hook_submit(opened->on_alert, raised, line);
    if (opened->notify)
        notifier_submit(opened->notify, raised, message, line);
    if (raised->kind == ALERT_DIVERGED || raised->kind == ALERT_CRASHED ||
        (raised->kind == ALERT_FINDING && opened->fail_on & FINDING_BIT(raised->cause->kind)))
        atomic_store(&opened->has_failed, true);
    if (opened->listener.hear)
        opened->listener.hear(opened->listener.context, raised, message);
    free(line);
    free(message);
}

bool logs_follow_with_alerts(logs *opened, const options *chosen, bool only_new_points) {
    alert_rules rules = {.only_new_points = only_new_points,
                         .has_own_job = chosen->job != NULL,
                         .wanted = chosen->alert_on | chosen->fail_on | chosen->stop_on,
                         .began = opened->began,
                         .judging = &chosen->health,
                         .deliver = deliver,
                         .context = opened};

    opened->fail_on = chosen->fail_on;
    if (!log_start_queue())
        return false;
    if (chosen->on_alert) {
        opened->on_alert = hook_start(chosen->on_alert, chosen->alert_timeout_s);
        if (!opened->on_alert)
            return false;
    }
    if (chosen->notify_url) {
        opened->notify = notifier_start(chosen->notify_url, chosen->alert_timeout_s);
        if (!opened->notify)
            return false;
    }
    opened->alerting = alerter_start(opened->answers.data, opened->answers.verdicts, rules);
    return opened->alerting && logs_follow(opened);
}

void logs_narrow(logs *opened, const selection *needed) {
    opened->reading.runs = needed->runs;
    if (name_filter_is_empty(&needed->runs) || !name_filter_is_empty(&needed->tags))
        return;

    opened->all_runs = tail_list_runs(&opened->reading);
    opened->reading.runs = opened->related = related_runs(&opened->all_runs, &needed->runs);
}

bool logs_load_once(logs *opened, bool shows_progress) {
    opened->answers.is_loaded_once = opened->reading.is_once = true;
    return logs_follow(opened) &&
           (shows_progress ? logs_wait_loaded(opened)
                           : store_wait_loaded(opened->answers.data, INFINITY));
}

void logs_catch_up(logs *opened, double timeout_s) {
    double deadline_s = clock_monotonic_s() + timeout_s;

    if (!opened->follower || !store_wait_loaded(opened->answers.data, timeout_s))
        return;
    tail_catch_up(opened->follower, deadline_s);
    if (opened->alerting)
        alerter_catch_up(opened->alerting, deadline_s);
}

static void show_progress(store *data, bool is_terminal) {
    store_status status = store_read_status(data);
    double read = (double)status.bytes_read, all = fmax((double)status.bytes_total, 1);

    /* The cursor goes back to the line's start, so that any other message overwrites this one. */
    char *line = must_format("tailboard: loading, %.0f%% of %.0f MB%s", floor(100 * read / all),
                             all / 1e6, is_terminal ? "\x1b[K\r" : "\n");
    log_write(line);
    free(line);
}

bool logs_wait_loaded(logs *opened) {
    double next_s = clock_monotonic_s() + PROGRESS_AFTER_S;
    bool is_terminal = isatty(STDERR_FILENO), has_shown = false, is_interrupted = false;

    while (!is_interrupted && !store_wait_loaded(opened->answers.data, PROGRESS_TICK_S)) {
        is_interrupted = signals_wait(0);
        if (clock_monotonic_s() < next_s)
            continue;
        show_progress(opened->answers.data, is_terminal);
        has_shown = true;
        next_s += is_terminal ? 0 : PROGRESS_LINE_S;
    }

    if (has_shown && is_terminal)
        log_write("\x1b[K");
    return !is_interrupted;
}

bool logs_report_absences(logs *opened, const char *outlook) {
    const string_list *paths = &opened->reading.paths;
    bool has_runs = store_read_status(opened->answers.data).runs > 0;
    size_t missing = 0;

    for (size_t i = 0; i < paths->count; i++) {
        struct stat status;
        if (stat(paths->items[i], &status) == 0)
            continue;

        missing++;
        if (errno == ENOENT)
            log_message("%s does not exist%s", paths->items[i], outlook);
        else
            log_message("%s cannot be reached (%s)%s", paths->items[i], strerror(errno), outlook);
    }

    if (!has_runs && missing < paths->count)
        log_message("no event files%s in %s%s%s",
                    opened->reading.skips_text_logs ? "" : " or text logs", paths->items[0],
                    paths->count > 1 ? " or the other paths" : "", outlook);
    return has_runs && !missing;
}

bool logs_report_no_events(logs *opened) {
    selection everything = selection_all();
    run_view_list runs = view_runs(opened->answers.data, &everything, clock_wall_s());
    bool has_events = false;

    for (size_t i = 0; i < runs.count; i++)
        has_events |= runs.items[i].has_last_step || runs.items[i].times.last > 0 ||
                      runs.items[i].outcome.kind;
    run_views_free(&runs);

    if (!has_events)
        log_message("no event could be read");
    return !has_events;
}

int logs_print_route(logs *opened, const request *asked) {
    reply answer = api_answer(&opened->answers, asked);
    int status = answer.status;

    do {
        if (!reply_pull(&answer, REPLY_PIECE_BYTES)) {
            log_message("%s", reply_fault(&answer));
            status = STATUS_SERVER_ERROR;
            break;
        }
        print_body(buffer_span(&answer.body));
        answer.body.size = 0;
    } while (answer.rest && !ferror(stdout));
    reply_free(&answer);
    return status;
}

void logs_close(logs *opened, bool finish_hook) {
    store_close(opened->answers.data);
    alerter_stop(opened->alerting);
    hook_stop(opened->on_alert, finish_hook);
    notifier_stop(opened->notify, finish_hook);
    tail_stop(opened->follower);
    verdict_cache_free(opened->answers.verdicts);
    alert_feed_free(opened->answers.alerts);
    store_free(opened->answers.data);
    cache_free(opened->reading.kept);
    name_filter_free(&opened->related);
    labels_free(&opened->all_runs);
    free(opened->dot_run);
    log_drain();
}
