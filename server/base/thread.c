#include "base/thread.h"

#include <string.h>

#include "base/log.h"

int thread_try_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    int error = thread_try_start(thread, run, argument);

    if (error)
        log_message("cannot start a thread: %s", strerror(error));
    return !error;
}

void thread_lock_eagerly(pthread_mutex_t *lock) {
    enum { TRIES = 1000 }; /* some ten microseconds */

    for (int i = 0; i < TRIES; i++) {
        if (pthread_mutex_trylock(lock) == 0)
            return;
    }
    pthread_mutex_lock(lock);
}
