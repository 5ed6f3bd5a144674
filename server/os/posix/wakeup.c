#include "os/wakeup.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/descriptor.h"

/* A handler takes no argument of ours, so this is global. */
static volatile sig_atomic_t write_fd = -1;

static void on_signal(int number) {
    int error = errno;
    ssize_t written = write(write_fd, &number, 1); /* a full pipe is readable already */

    (void)written;
    errno = error;
}

int wakeup_open_for_signal(int signal_number) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    int ends[2];
    if (!descriptor_pipe(ends))
        return -1;

    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    write_fd = ends[1];
    sigemptyset(&action.sa_mask);
    sigaction(signal_number, &action, NULL);
    return ends[0];
}
