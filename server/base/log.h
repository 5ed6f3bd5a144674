/* Messages for the person at the terminal. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include <stdbool.h>

/* Writes "tailboard: MESSAGE" as one line on standard error, with control characters escaped. */
void log_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes the text as it is, in turn with the messages. */
void log_write(const char *text);

/* For a command that must keep working while nobody reads standard error. From now on a thread of
 * its own does the writing, and the others wait for it only briefly. A megabyte can queue up, and
 * what comes after that is counted and dropped. Returns false, with the reason logged.
 */
bool log_start_queue(void);

/* Whether a write to standard error would have to wait. */
bool log_is_stalled(void);

/* Waits until the queue is empty, but not for long. */
void log_drain(void);

#endif
