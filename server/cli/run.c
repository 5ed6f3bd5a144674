/* `tailboard run`: runs a job, watches its logs and its machine, and says how it ended. */
#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/logs.h"
#include "job/job_record.h"
#include "job/supervisor.h"
#include "terminal/check_report.h"

static const double DEFAULT_EVERY_S = 10, DEFAULT_GRACE_S = 10, READY_S = 1, FIRST_LOG_S = 300;

/* Nobody watches a chart here, and the processor is the job's. */
static const double GATHER_S = 1;

/* For reading what the job wrote last. The outcome is recorded after that time in any case. */
static const double CATCH_UP_S = 20;

typedef struct {
    const options *chosen;
    instant began;
    job_record *record;

    /* In the observer. */
    const supervision *job;
    logs opened;
    char *_Atomic stop_reason;
    atomic_bool has_ended;
    bool has_looked; /* for the job's first log */
} watching;

static void on_alert(void *context, const alert *raised, const char *message) {
    watching *own = context;
    if (raised->kind == ALERT_CRASHED || raised->kind == ALERT_FINISHED)
        return; /* the verdict follows at once */

    kind_set kinds = (raised->kind == ALERT_DIVERGED ? KINDS_DIVERGED : 0) |
                     (raised->cause ? FINDING_BIT(raised->cause->kind) : 0);
    bool stops = kinds & own->chosen->stop_on && !own->stop_reason && !own->has_ended;
    log_message("%s: %s", stops ? "stopping the job" : "alert", message);
    if (kinds & own->chosen->stop_on && own->has_ended && !own->stop_reason)
        log_message(
            "that came too late to stop the job; did it hold its output back? See `python -u`");
    if (stops) {
        own->stop_reason = must_strdup(message);
        supervisor_ask_to_stop(own->job);
    }
}

/* An easy mistake, which would leave a job unguarded for days. */
static void warn_if_nothing_is_logged(watching *own) {
    if (own->has_looked || !own->chosen->stop_on ||
        clock_monotonic_s() < own->began.monotonic_s + FIRST_LOG_S)
        return;

    label_list written = job_record_written_runs(own->record, own->opened.answers.data);
    if (!written.count)
        log_message("nothing has been logged in %s yet, so --stop-on has nothing to judge",
                    own->opened.dot_run);
    labels_free(&written);
    own->has_looked = true;
}

static void sample_until_end(watching *own, machine *host, double every_s) {
    struct pollfd end = {.fd = own->job->end_fd, .events = POLLIN};
    const double max_wait_s = 3600;
    double next_s = 0;

    do {
        if (clock_monotonic_s() < next_s)
            continue;

        gauge_list gauges = machine_sample(host);
        job_record_add_gauges(own->record, own->opened.answers.data, &gauges);
        gauges_free(&gauges);
        warn_if_nothing_is_logged(own);
        next_s = clock_monotonic_s() + every_s;
    } while (poll(&end, 1,
                  (int)ceil(1000 * fmin(fmax(next_s - clock_monotonic_s(), 0), max_wait_s))) <= 0);
}

/* Other runs in the folder are none of this job's business. */
static void print_verdict(watching *own) {
    store *data = own->opened.answers.data;
    label_list written = job_record_written_runs(own->record, data);
    selection which = selection_all();

    for (size_t i = 0; i < written.count; i++)
        name_filter_add_name(&which.runs, written.items[i]->text);
    if (!written.count)
        name_filter_add_name(&which.runs, ".");

    report_list reports = verdict_cache_report(own->opened.answers.verdicts, &which);
    screen out = screen_open();
    log_drain();
    if (reports.count)
        check_report_draw(&out, &reports, own->opened.dot_run,
                          own->chosen->health.ignored.count > 0);
    screen_close(&out);

    reports_free(&reports);
    selection_free(&which);
    labels_free(&written);
}

static void conclude(watching *own, machine *host, const job_end *end, span last_output) {
    bool has_failed = end->signal || end->exit_code;
    death_signs signs = {last_output, own->stop_reason,
                         has_failed && machine_saw_memory_kill(host, end->job), death_time_limit()};
    outcome ending = death_explain(end, &signs);

    logs_catch_up(&own->opened, CATCH_UP_S);
    job_record_end(own->record, own->opened.answers.data, &ending);
    logs_catch_up(&own->opened, CATCH_UP_S);
    print_verdict(own);
    outcome_free(&ending);
}

static void observe(void *context, const supervision *job) {
    watching *own = context;
    double every_s = own->chosen->every_s > 0 ? own->chosen->every_s : DEFAULT_EVERY_S;
    machine *host = machine_open(job->family, own->chosen->tail.paths.items[0], every_s);
    buffer last_output = {0};
    job_end end;

    own->job = job;
    logs_open(&own->opened, own->chosen);

    /* The terminal is the job's, and the verdict tells of damage. */
    own->opened.reading.is_silent = true;
    own->opened.reading.gather_s = GATHER_S;
    own->opened.listener = (alert_listener){on_alert, own};
    own->opened.began = own->began;
    logs_follow_with_alerts(&own->opened, own->chosen, true);
    logs_catch_up(&own->opened, READY_S);
    supervisor_start_job(job);

    sample_until_end(own, host, every_s);
    own->has_ended = true;
    if (supervisor_take_end(job, &end, &last_output))
        conclude(own, host, &end, buffer_span(&last_output));

    machine_close(host);
    logs_close(&own->opened, true);
    job_record_close(own->record);
    buffer_free(&last_output);
    free(own->stop_reason);
}

int command_run(const options *chosen) {
    const char *folder = chosen->tail.paths.items[0];
    watching own = {.chosen = chosen, .began = clock_now()};

    /* The job must find this signal as it was, so it is not ignored as in the other commands. */
    sigset_t too_large, before, pending;
    int taken;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &too_large, &before);
    own.record = job_record_open(folder);
    if (sigpending(&pending) == 0 && sigismember(&pending, SIGXFSZ))
        sigwait(&too_large, &taken);
    sigprocmask(SIG_SETMASK, &before, NULL);

    int status = supervisor_run(&(job_plan){chosen->job, chosen->keeps_no_console ? NULL : folder,
                                            chosen->grace_s > 0 ? chosen->grace_s : DEFAULT_GRACE_S,
                                            observe, &own});
    job_record_close(own.record);
    return status;
}
