#include "os/signal_wait.h"

#include <math.h>

#include "base/clock.h"

bool signal_wait(const sigset_t *awaited, double timeout_s, siginfo_t *received) {
    struct timespec timeout = clock_timespec(isinf(timeout_s) ? 0 : timeout_s);

    return sigtimedwait(awaited, received, isinf(timeout_s) ? NULL : &timeout) > 0;
}
