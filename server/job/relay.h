/* The process that passes a job's output on. It reads and judges nothing, so that there is little
 * in it to fail, and it lives for as long as anything writes, even if the rest of tailboard is
 * killed.
 */
#ifndef JOB_RELAY_H
#define JOB_RELAY_H

#include <sys/types.h>

#include "base/buffer.h"
#include "job/channels.h"

typedef struct {
    pid_t pid; /* 0 if there is none */
    int drain_fd, witness_fd;
    size_t unanswered; /* questions about signals */
} relay;

/* The caller must have blocked the signals that are to leave it alive. With a folder, it keeps a
 * console there. If it cannot start, the channels are closed, so that the job writes where we
 * would.
 */
relay relay_start(channels *all, const char *console_folder);

/* For a process beside the job: lets go of the descriptors that the job inherits, such as a lock,
 * and is not stopped with it.
 */
void relay_leave_to_job(void);

/* Whether it has just had this signal too. It is in the job's process group, so then has the job.
 */
bool relay_has_had(relay *own, int signal_number);

/* Asks it to pass on all that waits. `drain_fd` becomes readable once it has. */
void relay_drain(const relay *own);

/* After that: appends the end of the output. */
void relay_take_end(relay *own, buffer *end);

void relay_close(relay *own);

#endif
