#include "alerts/hook.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/list.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "os/shell.h"

/* Room for every run of a large sweep to go quiet at once. */
enum { MAX_QUEUED = 10000 };

static const double EXIT_CHECK_INTERVAL_S = 0.01;

typedef enum { URGENCY_LOW, URGENCY_MEDIUM, URGENCY_HIGH } urgency;

typedef struct {
    char *line;
    uint64_t trial_hash;
    urgency rank;
} waiting_alert;

struct hook {
    const char *option;
    hook_action *act;
    void *context;
    const char *command; /* these two are for run_command */
    double timeout_s;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t woken;
    LIST(waiting_alert) queue; /* oldest first */
    bool is_finishing, is_cancelled;
};

bool hook_pause(hook *runner, double duration_s) {
    double deadline_s = clock_monotonic_s() + duration_s;

    pthread_mutex_lock(&runner->lock);
    while (!runner->is_cancelled && clock_wait_until(&runner->woken, &runner->lock, deadline_s))
        continue;
    bool goes_on = !runner->is_cancelled;
    pthread_mutex_unlock(&runner->lock);
    return goes_on;
}

static void run_command(hook *runner, void *context, const char *line) {
    pid_t child = 0;
    int status = 0;

    (void)context;

    /* A command that prints would wait for standard error too, and never do its work. */
    int error = shell_start(runner->command, line, log_is_stalled(), &child);
    if (error || child <= 0) {
        log_message("--on-alert could not start: %s", strerror(error));
        return;
    }

    double deadline_s = clock_monotonic_s() + runner->timeout_s;
    while (waitpid(child, &status, WNOHANG) == 0) {
        bool is_late = clock_monotonic_s() >= deadline_s;
        if (is_late)
            log_message("--on-alert timed out after %g s, and was killed", runner->timeout_s);
        if (is_late || !hook_pause(runner, EXIT_CHECK_INTERVAL_S)) {
            kill(-child, SIGKILL);
            waitpid(child, &status, 0);
            return;
        }
    }

    if (WIFSIGNALED(status))
        log_message("--on-alert failed: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        log_message("--on-alert failed with status %d", WEXITSTATUS(status));
}

/* Returns NULL when the thread is to end. */
static char *next_line(hook *runner) {
    char *line = NULL;

    pthread_mutex_lock(&runner->lock);
    while (!runner->queue.count && !runner->is_finishing)
        pthread_cond_wait(&runner->woken, &runner->lock);
    if (runner->queue.count && !runner->is_cancelled) {
        size_t next = 0;
        for (size_t i = 1; i < runner->queue.count; i++)
            next = runner->queue.items[i].rank > runner->queue.items[next].rank ? i : next;
        line = runner->queue.items[next].line;
        list_remove(&runner->queue, next);
    }
    pthread_mutex_unlock(&runner->lock);
    return line;
}

static void *run_queue(void *argument) {
    hook *runner = argument;

    for (char *line; (line = next_line(runner)); free(line))
        runner->act(runner, runner->context, line);
    return NULL;
}

static void hook_free(hook *runner) {
    for (size_t i = 0; i < runner->queue.count; i++)
        free(runner->queue.items[i].line);
    list_free(&runner->queue);
    pthread_cond_destroy(&runner->woken);
    pthread_mutex_destroy(&runner->lock);
    free(runner);
}

/* Takes over the hook. */
static hook *start_thread(hook *runner) {
    pthread_mutex_init(&runner->lock, NULL);
    clock_cond_init(&runner->woken);
    if (thread_start(&runner->thread, run_queue, runner))
        return runner;
    hook_free(runner);
    return NULL;
}

hook *hook_start(const char *command, double timeout_s) {
    hook *runner = must_alloc(sizeof *runner);

    *runner = (hook){
        .option = "--on-alert", .act = run_command, .command = command, .timeout_s = timeout_s};
    return start_thread(runner);
}

hook *hook_start_action(const char *option, hook_action *act, void *context) {
    hook *runner = must_alloc(sizeof *runner);

    *runner = (hook){.option = option, .act = act, .context = context};
    return start_thread(runner);
}

static urgency urgency_of(alert_kind kind) {
    return kind == ALERT_DIVERGED || kind == ALERT_CRASHED ? URGENCY_HIGH
           : kind == ALERT_QUIET                           ? URGENCY_LOW
                                                           : URGENCY_MEDIUM;
}

/* Drops the newest of the least urgent alerts. Expects the lock to be held. */
static void drop_one(hook *runner) {
    size_t last = 0;

    for (size_t i = 1; i < runner->queue.count; i++)
        last = runner->queue.items[i].rank <= runner->queue.items[last].rank ? i : last;
    free(runner->queue.items[last].line);
    list_remove(&runner->queue, last);
}

void hook_submit(hook *runner, const alert *raised, const char *line) {
    waiting_alert added = {must_strdup(line), hash_bytes(0, span_of(raised->run->trial->text)),
                           urgency_of(raised->kind)};

    pthread_mutex_lock(&runner->lock);
    for (size_t i = 0; i < runner->queue.count; i++) {
        waiting_alert *earlier = &runner->queue.items[i];
        if (earlier->trial_hash == added.trial_hash && earlier->rank < added.rank)
            earlier->rank = added.rank;
    }
    *list_add(&runner->queue) = added;

    bool is_full = runner->queue.count > MAX_QUEUED;
    if (is_full)
        drop_one(runner);
    pthread_cond_signal(&runner->woken);
    pthread_mutex_unlock(&runner->lock);

    if (is_full)
        log_message("%s is %d alerts behind, and will not get the least urgent one", runner->option,
                    MAX_QUEUED);
}

void hook_stop(hook *runner, bool finish) {
    if (!runner)
        return;

    pthread_mutex_lock(&runner->lock);
    runner->is_finishing = true;
    runner->is_cancelled = !finish;
    pthread_cond_signal(&runner->woken);
    pthread_mutex_unlock(&runner->lock);

    pthread_join(runner->thread, NULL);
    hook_free(runner);
}
