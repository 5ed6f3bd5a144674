/* The signals that end the program. They are waited for, never handled. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

/* Must come before any thread starts, so that every thread leaves them to signals_wait. */
void signals_block(void);

/* Returns whether one came within the time, which may be infinite. */
bool signals_wait(double timeout_s);

/* Waits until the descriptor can be written. Returns false if one came first, and leaves that for
 * signals_wait.
 */
bool signals_wait_writable(int fd);

#endif
