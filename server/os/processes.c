#include "os/processes.h"

int pids_compare(const void *left, const void *right) {
    return COMPARE(*(const pid_t *)left, *(const pid_t *)right);
}
