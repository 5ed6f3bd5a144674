/* Threads with a stack of known size, whatever the C library's default. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

enum { THREAD_STACK_BYTES = 256 * 1024 };

/* Returns 0, or an errno. */
int thread_try_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Logs the reason and returns false if the thread cannot start. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
