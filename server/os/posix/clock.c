#include "base/clock.h"

#include <errno.h>
#include <math.h>

void clock_cond_init(pthread_cond_t *condition) {
    pthread_cond_init(condition, NULL);
}

/* Not every system can wait by the monotonic clock. A date that is set back prolongs this wait. */
bool clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline_s) {
    if (isinf(deadline_s))
        return pthread_cond_wait(condition, mutex) == 0;

    struct timespec deadline =
        clock_timespec(clock_wall_s() + fmax(deadline_s - clock_monotonic_s(), 0));
    return pthread_cond_timedwait(condition, mutex, &deadline) != ETIMEDOUT ||
           clock_monotonic_s() < deadline_s;
}
