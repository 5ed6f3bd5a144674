#include "job/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/log.h"
#include "base/thread.h"
#include "formats/text/ending.h"
#include "job/console.h"
#include "os/processes.h"
#include "os/signal_wait.h"

enum {
    BLOCK_BYTES = 64 << 10,
    MAX_DRAINED_BYTES =
        2 << 20, /* more than a pipe holds: what the job left behind may write for ever */
    ANSWER_MS = 500,
};

/* A scheduler signals a job's processes one after another. */
static const double SAME_MOMENT_S = 0.03;

typedef struct {
    channels from;
    console *kept;
    int drain_fd;
    bool has_warned;
    uint8_t block[BLOCK_BYTES];
    uint8_t end[2 * ENDING_BYTES];
    size_t end_size;
} relaying;

static void *witness(void *argument) {
    int fd = *(const int *)argument;

    for (uint8_t number; descriptor_read(fd, &number, 1);) {
        siginfo_t received;
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, number);

        uint8_t has_had = signal_wait(&one, SAME_MOMENT_S, &received);
        descriptor_write(fd, (span){&has_had, 1});
    }
    return NULL;
}

static void remember(relaying *state, span bytes) {
    _Static_assert((int)BLOCK_BYTES <= (int)ENDING_BYTES, "a block must fit beside the end");

    if (state->end_size + bytes.size > sizeof state->end) {
        memmove(state->end, state->end + state->end_size - ENDING_BYTES, ENDING_BYTES);
        state->end_size = ENDING_BYTES;
    }
    memcpy(state->end + state->end_size, bytes.data, bytes.size);
    state->end_size += bytes.size;
}

/* Whoever reads our output must see its end, though the other channel stays open. */
static void end_channel(channel *ended) {
    int nothing = open("/dev/null", O_WRONLY);

    descriptor_close(&ended->ends[0]);
    dup2(nothing, ended->real_fd);
    descriptor_close(&nothing);
}

/* If the reader has gone, the job must learn it as it would have. Other failures lose only the
 * bytes. */
static size_t pass_on(relaying *state, channel *from) {
    ssize_t got = read(from->ends[0], state->block, BLOCK_BYTES);
    span bytes = {state->block, got > 0 ? (size_t)got : 0};
    if (got < 0 && (errno == EINTR || errno == EAGAIN))
        return 0;

    int error = descriptor_write(from->real_fd, bytes);
    if (error && error != EPIPE && !state->has_warned)
        log_message("cannot write the job's output: %s; the job goes on", strerror(error));
    state->has_warned |= error != 0;
    if (got <= 0 || (error == EPIPE && !from->is_terminal))
        end_channel(from);

    remember(state, bytes);
    console_add(state->kept, bytes);
    return bytes.size;
}

/* Returns false if nothing was ready. */
static bool pass_on_what_is_ready(relaying *state, int timeout_ms, size_t *passed, bool *is_asked) {
    struct pollfd waits[5] = {{timeout_ms ? state->drain_fd : -1, POLLIN, 0}};

    /* A pipe whose reader has gone has an error, whatever is asked for. */
    for (size_t i = 0; i < state->from.count; i++) {
        const channel *each = &state->from.each[i];
        waits[2 * i + 1] = (struct pollfd){each->ends[0], POLLIN, 0};
        waits[2 * i + 2] =
            (struct pollfd){each->ends[0] < 0 || each->is_terminal ? -1 : each->real_fd, 0, 0};
    }
    if (poll(waits, 2 * state->from.count + 1, timeout_ms) <= 0)
        return false;

    for (size_t i = 0; i < state->from.count; i++) {
        if (waits[2 * i + 1].revents)
            *passed += pass_on(state, &state->from.each[i]);
        else if (waits[2 * i + 2].revents)
            end_channel(&state->from.each[i]);
    }
    *is_asked |= waits[0].revents != 0;
    return true;
}

static void drain(relaying *state) {
    size_t passed = 0, size;
    bool ignored = false;
    uint8_t request;

    while (passed < MAX_DRAINED_BYTES && pass_on_what_is_ready(state, 0, &passed, &ignored))
        continue;
    console_flush(state->kept);

    size = state->end_size < ENDING_BYTES ? state->end_size : ENDING_BYTES;
    if (descriptor_read(state->drain_fd, &request, 1))
        descriptor_write(state->drain_fd, (span){state->end + state->end_size - size, size});
    descriptor_close(&state->drain_fd);
}

static bool has_open_channel(const channels *all) {
    return all->each[0].ends[0] >= 0 || (all->count > 1 && all->each[1].ends[0] >= 0);
}

void relay_leave_to_job(void) {
    enum { MAX_INHERITED_FD = 1024 };
    sigset_t stops;

    sigemptyset(&stops);
    sigaddset(&stops, SIGTSTP);
    sigaddset(&stops, SIGTTIN);
    sigaddset(&stops, SIGTTOU);
    sigprocmask(SIG_BLOCK, &stops, NULL);

    /* Our own all close when a program is started. */
    for (int fd = STDERR_FILENO + 1; fd < MAX_INHERITED_FD; fd++) {
        if (fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
}

static _Noreturn void run(channels *all, const char *console_folder, int drain_fd, int witness_fd) {
    static relaying state;
    pthread_t thread;

    processes_rename("job-relay");
    relay_leave_to_job();
    channels_keep_read_ends(all);
    dup2(witness_fd, STDIN_FILENO); /* the job's input is not ours to hold open */
    if (!thread_start(&thread, witness, &witness_fd))
        shutdown(witness_fd, SHUT_RDWR);

    state.from = *all;
    state.kept = console_folder ? console_open(console_folder) : NULL;
    state.drain_fd = drain_fd;
    while (state.drain_fd >= 0 || has_open_channel(&state.from)) {
        size_t passed = 0;
        bool is_asked = false;
        pass_on_what_is_ready(&state, -1, &passed, &is_asked);
        if (is_asked)
            drain(&state);
    }
    console_flush(state.kept);
    _exit(0);
}

relay relay_start(channels *all, const char *console_folder) {
    int drains[2] = {-1, -1}, witnesses[2] = {-1, -1};
    pid_t pid = all->count && descriptor_socket_pair(drains) && descriptor_socket_pair(witnesses)
                    ? fork()
                    : -1;

    if (pid == 0) {
        close(drains[0]);
        close(witnesses[0]);
        run(all, console_folder, drains[1], witnesses[1]);
    }

    relay made = {pid > 0 ? pid : 0, drains[0], witnesses[0], 0};
    if (pid < 0 && all->count)
        log_message("cannot see the job's output: %s; it runs all the same", strerror(errno));
    descriptor_close(&drains[1]);
    descriptor_close(&witnesses[1]);
    if (pid < 0) {
        channels_close(all);
        relay_close(&made);
    }
    return made;
}

bool relay_has_had(relay *own, int signal_number) {
    struct pollfd answer = {.fd = own->witness_fd, .events = POLLIN};
    uint8_t byte = (uint8_t)signal_number;

    if (own->witness_fd < 0 || descriptor_write(own->witness_fd, (span){&byte, 1}) != 0)
        return false;

    /* Answers that came too late for earlier questions are ahead of this one's. */
    for (own->unanswered++; own->unanswered; own->unanswered--) {
        if (poll(&answer, 1, ANSWER_MS) <= 0 || !descriptor_read(own->witness_fd, &byte, 1))
            return false;
    }
    return byte;
}

void relay_drain(const relay *own) {
    if (own->drain_fd >= 0)
        descriptor_write(own->drain_fd, span_of("?"));
}

void relay_take_end(relay *own, buffer *end) {
    if (own->drain_fd >= 0)
        end->size +=
            descriptor_read(own->drain_fd, buffer_reserve(end, ENDING_BYTES), ENDING_BYTES);
}

void relay_close(relay *own) {
    descriptor_close(&own->drain_fd);
    descriptor_close(&own->witness_fd);
}
