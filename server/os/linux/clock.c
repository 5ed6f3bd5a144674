#include "base/clock.h"

#include <errno.h>
#include <math.h>

void clock_cond_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;

    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline_s) {
    if (isinf(deadline_s))
        return pthread_cond_wait(condition, mutex) == 0;

    struct timespec deadline = clock_timespec(deadline_s);
    return pthread_cond_timedwait(condition, mutex, &deadline) != ETIMEDOUT;
}
