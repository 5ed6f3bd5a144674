/* Runs another program as a part of our own work, such as nvidia-smi or curl. */
#ifndef OS_PROGRAM_H
#define OS_PROGRAM_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int output_fd; /* its standard output; reading never waits */
} program;

/* Searches the PATH. Returns a path that the caller frees, or NULL. */
char *program_find(const char *name);

/* `arguments` start with its path and end with NULL. `input` is all that it gets to read, and its
 * standard error goes nowhere. It has a process group of its own, which Ctrl-C does not reach, and
 * on Linux it is killed when the calling thread ends. Returns false, with errno set.
 */
bool program_start(program *started, const char *const *arguments, const char *input);

/* Gives it `patience_s` to exit, and then kills its group. One that is stuck in a driver is left
 * behind. Returns its exit code, or -1 if it did not exit by itself.
 */
int program_end(program *started, double patience_s);

#endif
