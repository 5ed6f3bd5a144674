/* `tailboard record`: standard input into an event file, whatever happens to the training. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/commands.h"
#include "record/recorder.h"

enum { PIPE_BYTES = 1 << 20 }; /* the most that Linux lets anyone ask for, by default */

/* A job scheduler's SIGTERM goes to the training too, which may then log a little more. */
static const double LAST_WORDS_S = 2;

typedef struct {
    int signal_fd;
    double deadline_s; /* for input, once a SIGTERM has come */
    int error;
} standard_input;

/* Ctrl-C and a hangup reach the whole pipeline. The training may catch them and go on, so the end
 * of the pipe is the only sign that it is over.
 */
static int outlast_the_sender(void) {
    struct stat status;
    sigset_t terminate;

    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (fstat(STDIN_FILENO, &status) != 0 ||
        !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return -1;

    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, PIPE_BYTES);

    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    int fd = signalfd(-1, &terminate, SFD_CLOEXEC);
    if (fd >= 0)
        sigprocmask(SIG_BLOCK, &terminate, NULL);
    return fd;
}

/* Returns false once the time after a SIGTERM is up. */
static bool wait_for_input(standard_input *in) {
    for (;;) {
        bool is_ending = isfinite(in->deadline_s);
        struct pollfd waits[] = {{STDIN_FILENO, POLLIN, 0},
                                 {is_ending ? -1 : in->signal_fd, POLLIN, 0}};
        double left_s = in->deadline_s - clock_monotonic_s();
        if (left_s <= 0)
            return false;

        poll(waits, 2, is_ending ? (int)ceil(left_s * 1000) : -1);
        if (waits[1].revents)
            in->deadline_s = clock_monotonic_s() + LAST_WORDS_S;
        if (waits[0].revents)
            return true;
    }
}

static size_t read_input(void *context, uint8_t *into, size_t room) {
    standard_input *in = context;

    while (!in->error && wait_for_input(in)) {
        ssize_t got = read(STDIN_FILENO, into, room);
        if (got > 0)
            return (size_t)got;
        if (got == 0)
            in->deadline_s = 0; /* a terminal would wait for more after its Ctrl-D */
        else if (errno != EINTR && errno != EAGAIN)
            in->error = errno;
    }
    return 0;
}

int command_record(const options *chosen) {
    const char *folder = chosen->tail.paths.items[0];
    standard_input in = {outlast_the_sender(), INFINITY, 0};

    writer *out = writer_open(folder);
    if (!out) {
        log_message("cannot write in %s: %s", folder, strerror(errno));
        return EXIT_USAGE;
    }
    if (isatty(STDIN_FILENO))
        log_message("reading JSON Lines from the terminal; Ctrl-D ends them");

    recording result = recorder_run(out, read_input, &in);
    if (in.error)
        log_message("cannot read the input: %s", strerror(in.error));
    if (!writer_close(out)) {
        log_message("cannot finish the file in %s: %s", folder, strerror(errno));
        return EXIT_USAGE;
    }

    clearerr(stdout); /* whoever asked for a sync need not stay for the answer */
    if (in.error || result == RECORDING_FAILED)
        return EXIT_USAGE;
    return result == RECORDED_ALL ? EXIT_SUCCESS : EXIT_FOUND;
}
