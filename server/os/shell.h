/* Starts the user's shell commands. */
#ifndef OS_SHELL_H
#define OS_SHELL_H

#include <stdbool.h>
#include <sys/types.h>

/* Gives the command one line of input, and returns 0 or an errno. It gets a process group, so that
 * one signal ends all that it started. Its output goes to our standard error, since scripts read
 * our standard output, or nowhere if it `is_muted`.
 */
int shell_start(const char *command, const char *line, bool is_muted, pid_t *child);

#endif
