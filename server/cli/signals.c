#include "cli/signals.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>

#include "os/signal_wait.h"

enum { PENDING_CHECK_MS = 100 };

static sigset_t ending_signals(void) {
    struct sigaction hangup;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);

    /* Under nohup, a hangup must stay ignored. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    return set;
}

void signals_block(void) {
    sigset_t set = ending_signals();

    pthread_sigmask(SIG_BLOCK, &set, NULL);
    signal(SIGPIPE, SIG_IGN);
}

bool signals_wait(double timeout_s) {
    sigset_t set = ending_signals();
    siginfo_t received;

    return signal_wait(&set, timeout_s, &received);
}

bool signals_wait_writable(int fd) {
    struct pollfd output = {.fd = fd, .events = POLLOUT};
    sigset_t pending;

    /* Only those that we block can be pending. */
    while (poll(&output, 1, PENDING_CHECK_MS) == 0) {
        sigpending(&pending);
        if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
            sigismember(&pending, SIGHUP))
            return false;
    }
    return true;
}
