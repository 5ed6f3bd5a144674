/* Messages for the person at the terminal. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

/* Writes "tailboard: MESSAGE" as one line on standard error, with control characters escaped. */
void log_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
