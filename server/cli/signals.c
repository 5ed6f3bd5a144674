#include "cli/signals.h"

#include <math.h>
#include <signal.h>
#include <stddef.h>

#include "base/clock.h"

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
    struct timespec timeout = clock_timespec(isinf(timeout_s) ? 0 : timeout_s);

    return sigtimedwait(&set, NULL, isinf(timeout_s) ? NULL : &timeout) > 0;
}
