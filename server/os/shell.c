#include "os/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

#include "os/files.h"

/* POSIX has it in no header, though some systems do. */
extern char **environ; /* NOLINT(readability-redundant-declaration) */

static int spawn_shell(const char *command, int input_fd, bool is_muted, pid_t *child) {
    char *arguments[] = {"sh", "-c", (char *)command, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, broken_pipe;

    sigemptyset(&none);
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    if (is_muted)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

    int error = posix_spawn(child, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* The input is a file in memory, not a pipe, so a command that never reads it cannot block us. */
int shell_start(const char *command, const char *line, bool is_muted, pid_t *child) {
    int fd = file_open_in_memory();
    if (fd < 0)
        return errno;

    bool is_ready = dprintf(fd, "%s\n", line) >= 0 && lseek(fd, 0, SEEK_SET) == 0;
    int error = is_ready ? spawn_shell(command, fd, is_muted, child) : errno;
    close(fd);
    return error;
}
