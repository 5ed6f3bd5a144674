/* Notices when the kernel kills one of a job's processes for memory.
 *
 * The kernel's log names the victim, but few users may read it. The cgroup only counts kills, and
 * may hold other jobs too. So a rise of its count is put down to this job only if one of the job's
 * processes has gone, and too few of the cgroup's others have gone to explain it.
 */
#ifndef OS_MEMORY_KILLS_H
#define OS_MEMORY_KILLS_H

#include "os/processes.h"

typedef struct memory_kills memory_kills;

/* `root` is as in os/linux/kernel_files.h. The job must be in the caller's cgroup. */
memory_kills *memory_kills_open(const char *root);

/* Whether the job lost a process in that way since the last call. `members` are its processes now,
 * in rising order. `ended` is one that is known to have ended, listed before or not, or is 0.
 */
bool memory_kills_check(memory_kills *kills, const pid_list *members, pid_t ended);

void memory_kills_close(memory_kills *kills);

#endif
