/* The processor time and memory that a family of processes uses, from /proc.
 *
 * It is asked every few seconds, on machines that may have thousands of other processes. A process
 * outside the family never joins it, so each of those is read only once. Where few numbers have
 * been given out since the last calls, those are tried, and /proc is not even listed.
 */
#ifndef OS_USAGE_H
#define OS_USAGE_H

#include "os/processes.h"

typedef struct usage_meter usage_meter;

typedef struct {
    double cpu_s;        /* so far, with that of the members that have ended and been waited for */
    double memory_bytes; /* resident; an estimate that tries to count shared pages once */
    pid_list members;    /* in rising order; owned */
} usage;

/* `root` is as in os/kernel_files.h, and is borrowed. */
usage_meter *usage_meter_open(const char *root, process_family family);
usage usage_measure(usage_meter *meter);
void usage_meter_close(usage_meter *meter);

/* For list_sort and list_search. */
int pids_compare(const void *left, const void *right);

#endif
