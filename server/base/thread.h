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

/* pthread_mutex_lock for one that is held only briefly. It tries for a while before it sleeps,
 * since being woken takes longer than such a wait.
 */
void thread_lock_eagerly(pthread_mutex_t *lock);

#endif
