#include "os/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "os/descent.h"

/* Returns 0 for a process that has gone or is a zombie. Its name may hold any character. */
static pid_t parent_of(int proc_fd, pid_t child) {
    char path[32], line[256];

    snprintf(path, sizeof path, "%d/stat", (int)child);
    int fd = openat(proc_fd, path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, line, sizeof line - 1);
    if (fd >= 0)
        close(fd);

    line[size > 0 ? size : 0] = '\0';
    const char *after = strrchr(line, ')');
    return after && strlen(after) > 4 && after[2] != 'Z' ? (pid_t)strtol(after + 4, NULL, 10) : 0;
}

static descent_list list_all(void) {
    descent_list all = {0};
    DIR *proc = opendir("/proc");

    for (const struct dirent *each; proc && (each = readdir(proc));) {
        pid_t child = (pid_t)strtol(each->d_name, NULL, 10);
        if (child > 0)
            *list_add(&all) = (descent){parent_of(dirfd(proc), child), child};
    }
    if (proc)
        closedir(proc);
    return all;
}

/* The root has adopted the orphans, so `known` adds nothing. */
pid_list processes_of(const process_family *family, const pid_list *known) {
    descent_list all = list_all();
    pid_list found = descent_find_family(&all, family);

    (void)known;
    list_free(&all);
    return found;
}

void processes_adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void processes_end_with_parent(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void processes_rename(const char *name) {
    prctl(PR_SET_NAME, name);
}
