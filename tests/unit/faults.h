/* Failures on demand, for the calling thread alone. faults.mk routes the program's calls here. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one makes nothing fail. */
typedef struct {
    /* Counts down the allocations whose failure the program must survive, and fails the one that
     * takes it to 0. The others, of base/memory.h, end the process with a message.
     */
    uint64_t allocations_left;
    bool keeps_failing; /* all after that one, too */
    bool has_failed;

    int open_error, read_error;
    uint64_t read_error_from; /* the offset in the file */

    double wall_time; /* stops the clock at this */
} fault_plan;

extern _Thread_local fault_plan faults;

#endif
