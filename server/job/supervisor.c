#include "job/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/log.h"
#include "base/memory.h"
#include "formats/text/ending.h"
#include "job/relay.h"
#include "os/signal_wait.h"

enum {
    STATUS_STOPPED = 1,
    STATUS_CANNOT_START = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128
};

/* It is ignored by default, so it is harmless if it comes astray. */
enum { STOP_REQUEST = SIGURG };

static const int PASSED_ON[] = {SIGHUP,  SIGINT,  SIGQUIT,   SIGTERM, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU};

enum { MAX_READY_MS = 1000 };

/* The observer gets this long after the job, for the last points, the alerts and the verdict. */
static const double MAX_OBSERVER_S = 120, TICK_S = 0.05;

typedef struct {
    const job_plan *plan;
    sigset_t awaited, mask_before;
    struct sigaction on_child_before;
    channels output;
    relay relaying;
    pid_t job, observer; /* each 0 once it has ended */
    process_family family;
    pid_list stopping; /* the family as it was last seen, once it is being stopped */
    int end_fd;
    job_end end;
    double kill_at_s; /* once it is being stopped */
} supervisor;

static bool asks_to_end(int number) {
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

/* A system may discard a signal that is ignored by default, even while it is blocked. */
static void keep_pending(int number) {
    (void)number;
}

/* The relay and the observer inherit the mask, and so outlive what is sent to the whole group. */
static void block_signals(supervisor *self) {
    sigset_t blocked;

    sigemptyset(&self->awaited);
    for (size_t i = 0; i < COUNT_OF(PASSED_ON); i++) {
        struct sigaction now;
        if (sigaction(PASSED_ON[i], NULL, &now) == 0 &&
            now.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&self->awaited, PASSED_ON[i]);
    }
    signal_add_realtime(&self->awaited);
    sigaddset(&self->awaited, SIGCHLD);
    sigaddset(&self->awaited, SIGWINCH);
    sigaddset(&self->awaited, STOP_REQUEST);

    blocked = self->awaited;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &self->mask_before);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = keep_pending}, &self->on_child_before);
}

static _Noreturn void become_job(const supervisor *self) {
    char *const *command = self->plan->command;

    channels_attach(&self->output);
    sigaction(SIGCHLD, &self->on_child_before, NULL);
    sigprocmask(SIG_SETMASK, &self->mask_before, NULL);
    execvp(command[0], command);

    int error = errno;
    log_message("cannot run %s: %s", command[0],
                error == ENOENT ? "there is no such command" : strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_START);
}

static _Noreturn void become_observer(supervisor *self, int end_fd) {
    supervision job = {{getppid(), {self->relaying.pid, getpid()}}, end_fd};
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    relay_leave_to_job();
    channels_close(&self->output);
    relay_close(&self->relaying);
    dup2(nothing, STDIN_FILENO);
    descriptor_close(&nothing);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    self->plan->observe(self->plan->context, &job);
    exit(EXIT_SUCCESS);
}

static void start_observer(supervisor *self) {
    int ends[2];

    self->observer = descriptor_socket_pair(ends) ? fork() : -1;
    if (self->observer == 0) {
        close(ends[0]);
        become_observer(self, ends[1]);
    }
    if (self->observer < 0)
        log_message("cannot watch the job: %s; it runs all the same", strerror(errno));

    descriptor_close(&ends[1]);
    self->end_fd = ends[0];
    self->observer = self->observer > 0 ? self->observer : 0;
    self->family = (process_family){getpid(), {self->relaying.pid, self->observer}};
}

/* What is in the logs by then is an earlier attempt's. A large folder must not hold the job up. */
static void wait_until_ready(const supervisor *self) {
    struct pollfd ready = {.fd = self->end_fd, .events = POLLIN};

    if (self->observer)
        poll(&ready, 1, MAX_READY_MS);
}

static void reap(supervisor *self) {
    int status;

    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == self->job) {
            self->job = 0;
            self->end.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            self->end.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
            self->end.time = clock_wall_s();
        } else if (pid == self->relaying.pid && status != 0) {
            log_message("the relay of the job's output was killed, so the job can no longer print");
        } else if (pid == self->observer) {
            self->observer = 0;
            if (status != 0)
                log_message(
                    "the watching of the logs has failed, so nothing more is judged or recorded");
        }
    }
}

/* Returns how many there were. */
static size_t signal_family(supervisor *self, int number) {
    pid_list all = processes_of(&self->family, &self->stopping);
    size_t count = all.count;

    for (size_t i = 0; i < all.count; i++)
        kill(all.items[i], number);
    if (!count && self->job)
        kill(self->job, number); /* there may be no way to list processes */

    list_free(&self->stopping);
    if (self->end.was_stopped)
        self->stopping = all;
    else
        list_free(&all);
    return count;
}

static void begin_stop(supervisor *self) {
    self->end.was_stopped = true;
    self->kill_at_s = clock_monotonic_s() + self->plan->grace_s;
    signal_family(self, SIGTERM);
    signal_family(self, SIGCONT);
}

/* What a terminal or a scheduler sends to the whole group has reached the job, and must not come
 * twice. */
static void pass_on(supervisor *self, const siginfo_t *received) {
    bool is_typed = (received->si_signo == SIGINT || received->si_signo == SIGQUIT) &&
                    received->si_code != SI_USER && received->si_code != SI_QUEUE &&
                    !received->si_pid;
    bool was_for_group = relay_has_had(&self->relaying, received->si_signo) || is_typed;

    if (asks_to_end(received->si_signo)) {
        self->end.signal_before = received->si_signo;
        self->end.signal_time = clock_wall_s();
    }
    if (!was_for_group || getpgid(self->job) != getpgrp())
        kill(self->job, received->si_signo);
}

/* Waits for a signal and deals with it. Returns false if it asks us to end, now that the job has.
 */
static bool take_signal(supervisor *self, double timeout_s) {
    siginfo_t received;
    int number = signal_wait(&self->awaited, timeout_s, &received) ? received.si_signo : 0;

    if (number == SIGCHLD) {
        reap(self);
    } else if (number == SIGWINCH) {
        /* The job may have asked for the size before its own terminal had it. */
        if (channels_copy_size(&self->output))
            signal_family(self, SIGWINCH);
    } else if (number == STOP_REQUEST) {
        if (self->job && received.si_pid == self->observer && !self->end.was_stopped)
            begin_stop(self);
    } else if (number > 0 && self->job) {
        pass_on(self, &received);
    } else if (number > 0) {
        return !asks_to_end(number);
    }
    return true;
}

static void wait_for_job(supervisor *self) {
    while (self->job && !self->end.was_stopped)
        take_signal(self, INFINITY);

    while (self->end.was_stopped && (self->job || signal_family(self, 0))) {
        bool is_late = clock_monotonic_s() >= self->kill_at_s;
        if (is_late)
            signal_family(self, SIGKILL);
        if (is_late && !self->job)
            break; /* a process in the kernel's hands may never go */

        /* Where a program lists the processes, its SIGCHLD must not cut the tick short. */
        if (!self->job && !take_signal(self, 0))
            self->kill_at_s = 0;
        if (!take_signal(self, TICK_S))
            self->kill_at_s = 0;
    }
    list_free(&self->stopping);
}

/* Whoever reads our output may be slow. Returns false if we were told to end meanwhile. */
static bool take_last_output(supervisor *self, buffer *last_output) {
    struct pollfd drained = {.fd = self->relaying.drain_fd, .events = POLLIN};

    relay_drain(&self->relaying);
    while (drained.fd >= 0 && poll(&drained, 1, (int)(TICK_S * 1000)) == 0) {
        if (!take_signal(self, 0))
            return false;
    }
    relay_take_end(&self->relaying, last_output);
    return true;
}

static void finish(supervisor *self) {
    buffer told = {0};

    buffer_append(&told, &self->end, sizeof self->end);
    bool may_wait = take_last_output(self, &told);
    if (self->observer)
        descriptor_write(self->end_fd, buffer_span(&told));
    shutdown(self->end_fd, SHUT_WR);
    buffer_free(&told);

    double deadline_s = clock_monotonic_s() + MAX_OBSERVER_S;
    while (may_wait && self->observer && clock_monotonic_s() < deadline_s)
        may_wait = take_signal(self, fmax(deadline_s - clock_monotonic_s(), 0));
}

int supervisor_run(const job_plan *plan) {
    supervisor self = {.plan = plan};

    block_signals(&self);
    processes_adopt_orphans();
    self.output = channels_open();
    self.relaying = relay_start(&self.output, plan->console_folder);
    start_observer(&self);
    wait_until_ready(&self);
    self.end.job = self.job = fork();
    if (self.job == 0)
        become_job(&self);
    if (self.job < 0) {
        log_message("cannot run %s: %s", plan->command[0], strerror(errno));
        return STATUS_CANNOT_START;
    }

    channels_keep_terminals(&self.output);
    descriptor_write(self.end_fd, span_of("!"));
    wait_for_job(&self);
    finish(&self);

    if (self.end.was_stopped)
        return STATUS_STOPPED;
    return self.end.signal ? STATUS_SIGNALLED + self.end.signal : self.end.exit_code;
}

void supervisor_start_job(const supervision *job) {
    uint8_t started;

    descriptor_write(job->end_fd, span_of("!"));
    descriptor_read(job->end_fd, &started, 1);
}

void supervisor_ask_to_stop(const supervision *job) {
    if (getppid() == job->family.root)
        kill(job->family.root, STOP_REQUEST);
}

bool supervisor_take_end(const supervision *job, job_end *end, buffer *last_output) {
    if (descriptor_read(job->end_fd, end, sizeof *end) != sizeof *end)
        return false;

    last_output->size +=
        descriptor_read(job->end_fd, buffer_reserve(last_output, ENDING_BYTES), ENDING_BYTES);
    buffer_putc(last_output, '\n');
    return true;
}
