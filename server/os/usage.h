/* The processor time and memory that a family of processes uses. */
#ifndef OS_USAGE_H
#define OS_USAGE_H

#include "os/processes.h"

typedef struct usage_meter usage_meter;

typedef struct {
    double cpu_s;        /* so far, with that of members that have ended; NaN if it is unknown */
    double memory_bytes; /* resident; an estimate, or 0 if it is unknown */
    pid_list members;    /* in rising order; owned */
} usage;

/* `root` is as in os/linux/kernel_files.h, and is borrowed. */
usage_meter *usage_meter_open(const char *root, process_family family);
usage usage_measure(usage_meter *meter);
void usage_meter_close(usage_meter *meter);

#endif
