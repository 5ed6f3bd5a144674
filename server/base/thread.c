#include "base/thread.h"

#include <string.h>

#include "base/log.h"

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);

    if (error)
        log_message("cannot start a thread: %s", strerror(error));
    return !error;
}
