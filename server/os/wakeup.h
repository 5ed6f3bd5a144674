/* Descriptors that end a wait in poll. They are -1 if they could not be opened, with errno set. */
#ifndef OS_WAKEUP_H
#define OS_WAKEUP_H

/* Becomes readable at wakeup_send, and stays so. */
int wakeup_open(void);
void wakeup_send(int fd);

/* Becomes readable once the signal has come, which then has no other effect. */
int wakeup_open_for_signal(int signal_number);

#endif
