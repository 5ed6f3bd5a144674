/* Lets a signal end a wait in poll. */
#ifndef OS_WAKEUP_H
#define OS_WAKEUP_H

/* A descriptor that becomes readable once the signal has come, or -1 with errno set. The signal
 * then has no other effect, but that a poll may fail with EINTR. A process may call it once.
 */
int wakeup_open_for_signal(int signal_number);

#endif
