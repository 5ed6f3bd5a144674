#include "job/death.h"

#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/text/ending.h"

/* A shell, and most launchers, exit with this plus the signal that ended their child. */
enum { SIGNALLED = 128 };

/* A job that lives this long after a signal has dealt with it. */
static const double AFTERMATH_S = 60;

/* Slurm looks at limits about once a minute, and then allows some time after its SIGTERM. */
static const double LIMIT_EARLY_S = 60, LIMIT_LATE_S = 300;

double death_time_limit(void) {
    const char *text = getenv("SLURM_JOB_END_TIME");
    double time;

    return text && number_parse_double(text, &time) ? time : 0;
}

static bool is_at_time_limit(const job_end *end, const death_signs *signs, int signal) {
    bool was_told_to_end = end->signal_before == SIGTERM || signal == SIGTERM;

    return was_told_to_end && end->time > signs->time_limit - LIMIT_EARLY_S &&
           end->time < signs->time_limit + LIMIT_LATE_S;
}

/* The signals that end jobs. */
static const struct {
    int signal;
    const char *name;
} NAMES[] = {{SIGHUP, "SIGHUP: its terminal was closed"},
             {SIGINT, "SIGINT"},
             {SIGQUIT, "SIGQUIT"},
             {SIGILL, "SIGILL: an illegal instruction"},
             {SIGABRT, "SIGABRT: it aborted"},
             {SIGBUS, "SIGBUS: a bus error"},
             {SIGFPE, "SIGFPE: an arithmetic error"},
             {SIGKILL, "SIGKILL"},
             {SIGSEGV, "SIGSEGV: a segmentation fault"},
             {SIGPIPE, "SIGPIPE: the reader of its output had gone"},
             {SIGTERM, "SIGTERM"},
             {SIGUSR1, "SIGUSR1"},
             {SIGUSR2, "SIGUSR2"},
             {SIGXCPU, "SIGXCPU: its limit on processor time"},
             {SIGXFSZ, "SIGXFSZ: its limit on a file's size"}};

static const char *signal_name(int signal) {
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (NAMES[i].signal == signal)
            return NAMES[i].name;
    }
    return NULL;
}

static char *describe_signal(int signal) {
    return signal_name(signal) ? must_format("killed by %s", signal_name(signal))
                               : must_format("killed by signal %d", signal);
}

static void set(outcome *ending, outcome_kind kind, const char *message) {
    free(ending->message);
    ending->kind = kind;
    ending->message = message ? must_strdup(message) : NULL;
}

/* `told` is what its output says, and becomes the answer. */
static void explain_failure(outcome *told, const job_end *end, const death_signs *signs) {
    int before = end->time - end->signal_time < AFTERMATH_S ? end->signal_before : 0;
    bool is_passed_on = signal_name(end->exit_code - SIGNALLED) && told->kind != OUTCOME_FAILED;
    int signal = end->signal    ? end->signal
                 : is_passed_on ? end->exit_code - SIGNALLED
                                : told->signal;

    if (signs->saw_memory_kill && (signal == SIGKILL || !end->signal))
        set(told, OUTCOME_KILLED, "out of memory");
    else if (is_at_time_limit(end, signs, signal))
        set(told, OUTCOME_KILLED, "the scheduler's time limit");
    else if (signal == SIGINT || told->kind == OUTCOME_INTERRUPTED ||
             (before == SIGINT && !end->signal && !told->kind))
        set(told, OUTCOME_INTERRUPTED, NULL);
    else if (end->signal || is_passed_on || (before && !told->kind))
        told->kind = OUTCOME_KILLED;
    else if (!told->kind)
        told->kind = OUTCOME_FAILED;
    told->signal = signal || told->kind != OUTCOME_KILLED ? signal : before;
    if (told->kind == OUTCOME_KILLED && told->signal && !told->message)
        told->message = describe_signal(told->signal);
}

outcome death_explain(const job_end *end, const death_signs *signs) {
    outcome ending = {.signal = end->signal};

    if (end->was_stopped) {
        set(&ending, OUTCOME_STOPPED, signs->stop_reason);
    } else if (!end->signal && !end->exit_code) {
        ending.kind = OUTCOME_FINISHED;
    } else {
        ending_find(signs->last_output, &ending);
        explain_failure(&ending, end, signs);
    }

    ending.is_recorded = true;
    ending.has_exit_code = !end->signal;
    ending.exit_code = end->exit_code;
    ending.time = end->time;
    return ending;
}
