#include "os/wakeup.h"

#include <signal.h>
#include <stddef.h>
#include <sys/signalfd.h>

int wakeup_open_for_signal(int signal_number) {
    sigset_t one;

    sigemptyset(&one);
    sigaddset(&one, signal_number);
    int fd = signalfd(-1, &one, SFD_CLOEXEC);
    if (fd >= 0)
        sigprocmask(SIG_BLOCK, &one, NULL);
    return fd;
}
