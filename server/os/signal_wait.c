#include "os/signal_wait.h"

void signal_add_realtime(sigset_t *set) {
#ifdef SIGRTMIN
    for (int each = SIGRTMIN; each <= SIGRTMAX; each++)
        sigaddset(set, each);
#else
    (void)set;
#endif
}
