/* macOS has no sigtimedwait, so the signals are let in during a pselect. */
#include "os/signal_wait.h"

#include <math.h>
#include <pthread.h>
#include <sys/select.h>

#include "base/clock.h"

/* No system has more. A smaller set is asked only about the numbers that it has room for. */
enum { SET_BITS = 8 * sizeof(sigset_t), MAX_SIGNAL = SET_BITS < 128 ? SET_BITS : 128 };

/* By number. The handler runs only inside pselect, on the thread that waits. */
static volatile siginfo_t caught[MAX_SIGNAL + 1];

static void on_signal(int number, siginfo_t *received, void *context) {
    (void)context;
    caught[number] = *received;
}

static bool take_caught(const sigset_t *awaited, siginfo_t *received) {
    for (int number = 1; number <= MAX_SIGNAL; number++) {
        if (caught[number].si_signo && sigismember(awaited, number) == 1) {
            *received = caught[number];
            caught[number].si_signo = 0;
            return true;
        }
    }
    return false;
}

/* The handlers stay afterwards, since restoring the default would discard a pending SIGCHLD. */
bool signal_wait(const sigset_t *awaited, double timeout_s, siginfo_t *received) {
    struct timespec timeout = clock_timespec(isinf(timeout_s) ? 0 : timeout_s);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigset_t blocked;
    if (take_caught(awaited, received))
        return true;

    sigfillset(&action.sa_mask);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number <= MAX_SIGNAL; number++) {
        if (sigismember(awaited, number) == 1 && sigaction(number, &action, NULL) == 0)
            sigdelset(&blocked, number);
    }
    pselect(0, NULL, NULL, NULL, isinf(timeout_s) ? NULL : &timeout, &blocked);
    return take_caught(awaited, received);
}
