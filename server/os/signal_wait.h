/* Waits for signals that every thread has blocked. */
#ifndef OS_SIGNAL_WAIT_H
#define OS_SIGNAL_WAIT_H

#include <signal.h>
#include <stdbool.h>

/* Takes one of the signals, or returns false. It may do so before the time is up, which may be
 * infinite. One thread at a time may wait. The signals may be left with a handler, so they must
 * stay blocked.
 */
bool signal_wait(const sigset_t *awaited, double timeout_s, siginfo_t *received);

/* Adds the real-time signals, if the system has any. */
void signal_add_realtime(sigset_t *set);

#endif
