/* Samples what a job uses and what state its machine is in, as far as the system tells. */
#ifndef JOB_MACHINE_H
#define JOB_MACHINE_H

#include "os/processes.h"

typedef struct machine machine;

typedef struct {
    char *tag; /* such as system/cpu_percent; owned */
    double value;
} gauge;

typedef LIST(gauge) gauge_list;

/* `folder` is the one whose free space counts, and is borrowed. This may start nvidia-smi, as a
 * child that dies with the calling thread, so the caller must be outside `job`'s family or skipped.
 */
machine *machine_open(process_family job, const char *folder, double every_s);

/* For tests: /proc, /sys and /dev are looked for in the folder `root`, which is borrowed. */
machine *machine_open_under(const char *root, process_family job, const char *folder,
                            double every_s);

/* Never waits. What the machine does not have is left out. */
gauge_list machine_sample(machine *watched);
void gauges_free(gauge_list *gauges);

/* For a job that has died: whether the cgroup or the kernel shows that it was killed for memory. */
bool machine_saw_memory_kill(machine *watched, pid_t job);

void machine_close(machine *watched);

#endif
