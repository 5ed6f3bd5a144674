#include "job/channels.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/log.h"
#include "os/terminal.h"

static bool lead_to_one_place(int a_fd, int b_fd) {
    struct stat a, b;
    return fstat(a_fd, &a) == 0 && fstat(b_fd, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

channels channels_open(void) {
    size_t wanted = lead_to_one_place(STDOUT_FILENO, STDERR_FILENO) ? 1 : 2;
    channels all = {0};

    while (all.count < wanted) {
        channel *made = &all.each[all.count];
        made->real_fd = all.count++ ? STDERR_FILENO : STDOUT_FILENO;
        made->is_terminal = isatty(made->real_fd);
        if (made->is_terminal ? terminal_open_double(made->real_fd, made->ends)
                              : descriptor_pipe(made->ends))
            continue;

        log_message("cannot see the job's output: %s; it runs all the same", strerror(errno));
        channels_close(&all);
        break;
    }
    return all;
}

void channels_attach(const channels *all) {
    if (all->count) {
        dup2(all->each[0].ends[1], STDOUT_FILENO);
        dup2(all->each[all->count - 1].ends[1], STDERR_FILENO);
    }
}

bool channels_copy_size(const channels *all) {
    bool any = false;

    for (const channel *each = all->each; each < all->each + all->count; each++) {
        if (each->is_terminal)
            terminal_copy_size(each->real_fd, each->ends[0]);
        any |= each->is_terminal;
    }
    return any;
}

void channels_keep_read_ends(channels *all) {
    for (size_t i = 0; i < all->count; i++)
        descriptor_close(&all->each[i].ends[1]);
}

void channels_keep_terminals(channels *all) {
    channels_keep_read_ends(all);
    for (size_t i = 0; i < all->count; i++) {
        if (!all->each[i].is_terminal)
            descriptor_close(&all->each[i].ends[0]);
    }
}

void channels_close(channels *all) {
    channels_keep_read_ends(all);
    for (size_t i = 0; i < all->count; i++)
        descriptor_close(&all->each[i].ends[0]);
    all->count = 0;
}
