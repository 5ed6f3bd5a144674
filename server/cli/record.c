/* `tailboard record`: standard input into an event file, whatever happens to the training. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "os/files.h"
#include "os/wakeup.h"
#include "record/recorder.h"

/* A scheduler's SIGTERM goes to the training too, which may then log some more. So it ends the
 * recorder only once the input has paused for this long.
 */
enum { FINAL_PAUSE_MS = 3000 };

enum { RETRY_MS = 500, WANTED_DESCRIPTORS = 10240 /* the most that macOS gives */ };

typedef struct {
    int signal_fd;
    bool is_terminated, has_ended;
    int error;
} standard_input;

/* Ctrl-C, a hangup and a scheduler's warnings reach the whole pipeline. The training may catch them
 * and go on, so the end of the pipe is the only sign that it is over.
 */
static int outlast_the_sender(void) {
    static const int ignored[] = {SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};
    struct stat status;

    signal(SIGPIPE, SIG_IGN);
    if (fstat(STDIN_FILENO, &status) != 0 ||
        !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return -1;

    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    pipe_enlarge(STDIN_FILENO);
    return wakeup_open_for_signal(SIGTERM);
}

/* Each subfolder takes one. */
static void allow_more_descriptors(void) {
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < WANTED_DESCRIPTORS) {
        files.rlim_cur = files.rlim_max < WANTED_DESCRIPTORS ? files.rlim_max : WANTED_DESCRIPTORS;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/* Returns false if the input stayed silent. */
static bool wait_for_input(standard_input *in, int timeout_ms) {
    for (;;) {
        struct pollfd waits[] = {{STDIN_FILENO, POLLIN, 0},
                                 {in->is_terminated ? -1 : in->signal_fd, POLLIN, 0}};
        if (poll(waits, COUNT_OF(waits), in->is_terminated ? FINAL_PAUSE_MS : timeout_ms) == 0)
            return false;

        in->is_terminated |= waits[1].revents != 0;
        if (waits[0].revents)
            return true;
    }
}

/* The end is remembered, since a terminal would wait for more after its Ctrl-D. */
static ssize_t read_input(void *context, uint8_t *into, size_t room, bool is_impatient) {
    standard_input *in = context;

    while (!in->has_ended) {
        bool has_input = wait_for_input(in, is_impatient ? RETRY_MS : -1);
        if (!has_input && !in->is_terminated)
            return -1;
        if (!has_input)
            log_message("ended by SIGTERM, with all that was sent so far");

        ssize_t got = has_input ? read(STDIN_FILENO, into, room) : 0;
        if (got > 0)
            return got;
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            in->error = errno;
        in->has_ended = got == 0 || in->error;
    }
    return 0;
}

int command_record(const options *chosen) {
    const char *folder = chosen->tail.paths.items[0];
    standard_input in = {.signal_fd = outlast_the_sender()};

    allow_more_descriptors();
    writer *out = writer_open_with_suffix(folder, chosen->suffix ? chosen->suffix : "");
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
