/* POSIX does not tell why a process was killed, so no kill is put down to memory. */
#include "os/memory_kills.h"

memory_kills *memory_kills_open(const char *root) {
    (void)root;
    return NULL;
}

bool memory_kills_check(memory_kills *kills, const pid_list *members, pid_t ended) {
    (void)kills;
    (void)members;
    (void)ended;
    return false;
}

void memory_kills_close(memory_kills *kills) {
    (void)kills;
}
