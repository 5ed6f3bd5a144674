/* Starts the user's shell commands. */
#ifndef OS_SHELL_H
#define OS_SHELL_H

#include <sys/types.h>

/* Gives the command one line of input, and returns 0 or an errno. It gets a process group, so that
 * one signal ends all that it started. Its output goes to our standard error, since scripts read
 * our standard output.
 */
int shell_start(const char *command, const char *line, pid_t *child);

#endif
