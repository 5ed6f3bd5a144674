#include "os/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "os/files.h"
#include "os/processes.h"

#define CANNOT_RUN 127
#define POLL_S 0.002
#define DEATH_WAIT_S 0.1

static bool is_program(const char *path) {
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *program_find(const char *name) {
    const char *setting = getenv("PATH");
    char *folders = must_strdup(setting ? setting : "/usr/local/bin:/usr/bin:/bin");
    char *rest = folders, *found = NULL;

    for (const char *folder; !found && (folder = text_take_part(&rest, ":"));) {
        char *path = path_join(*folder ? folder : ".", name);
        if (is_program(path))
            found = path;
        else
            free(path);
    }
    free(folders);
    return found;
}

/* Between fork and exec. The descriptors may have any numbers, if we began with some closed. */
static bool set_standard_files(int input_fd, int output_fd) {
    int fds[] = {input_fd, output_fd, open("/dev/null", O_WRONLY | O_CLOEXEC)};

    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return dup2(fds[0], STDIN_FILENO) >= 0 && dup2(fds[1], STDOUT_FILENO) >= 0 &&
           dup2(fds[2], STDERR_FILENO) >= 0;
}

static _Noreturn void become(const char *const *arguments, pid_t parent, int input_fd,
                             int output_fd) {
    sigset_t none;

    setpgid(0, 0);
    processes_end_with_parent();
    signal(SIGPIPE, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    if (getppid() == parent && set_standard_files(input_fd, output_fd))
        execv(arguments[0], (char *const *)arguments);
    _exit(CANNOT_RUN);
}

static bool start_with_input(program *started, const char *const *arguments, int input_fd) {
    pid_t parent = getpid();
    int ends[2];

    if (!pipe_open(ends))
        return false;

    pid_t pid = fork();
    if (pid == 0)
        become(arguments, parent, input_fd, ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }

    setpgid(pid, pid); /* the child may not have got that far */
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *started = (program){pid, ends[0]};
    return true;
}

bool program_start(program *started, const char *const *arguments, const char *input) {
    int fd = file_open_in_memory();
    if (fd < 0)
        return false;

    bool has_started = dprintf(fd, "%s", input) >= 0 && lseek(fd, 0, SEEK_SET) == 0 &&
                       start_with_input(started, arguments, fd);
    close(fd);
    return has_started;
}

/* Returns false if it still runs. */
static bool wait_for(pid_t pid, double patience_s, int *exit_code) {
    double deadline_s = clock_monotonic_s() + patience_s;
    pid_t waited;
    int status;

    while ((waited = waitpid(pid, &status, WNOHANG)) == 0 && clock_monotonic_s() < deadline_s)
        clock_sleep(POLL_S);
    *exit_code = waited == pid && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return waited != 0;
}

int program_end(program *started, double patience_s) {
    int exit_code;

    if (!wait_for(started->pid, patience_s, &exit_code)) {
        kill(-started->pid, SIGKILL);
        wait_for(started->pid, DEATH_WAIT_S, &exit_code);
    }
    close(started->output_fd);
    *started = (program){0};
    return exit_code;
}
