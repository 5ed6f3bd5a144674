/* Runs a job as if tailboard were not there, and ends with its status.
 *
 *     supervisor ─┬─ the job       same terminal, process group and input
 *                 ├─ the relay     passes its output on
 *                 └─ the observer  reads and judges its logs, and records how it ended
 *
 * The supervisor only waits and passes signals on. The job outlives any failure of the observer.
 */
#ifndef JOB_SUPERVISOR_H
#define JOB_SUPERVISOR_H

#include "base/buffer.h"
#include "job/death.h"
#include "os/processes.h"

/* What the observer is given. */
typedef struct {
    process_family family;
    int end_fd; /* becomes readable when the job has ended, or the supervisor has gone */
} supervision;

typedef struct {
    char *const *command;
    const char *console_folder; /* or NULL */
    double grace_s;             /* between a stop's SIGTERM and its SIGKILL */

    /* Runs in a process of its own, whose standard output is our standard error. */
    void (*observe)(void *context, const supervision *job);
    void *context;
} job_plan;

/* Returns the status to exit with. No thread may have been started. */
int supervisor_run(const job_plan *plan);

/* These are for the observer. */

/* Says that it is ready, and returns once the job has started, which may have been before. */
void supervisor_start_job(const supervision *job);

/* It may be called on any thread. */
void supervisor_ask_to_stop(const supervision *job);

/* Returns false if the supervisor has gone without saying. */
bool supervisor_take_end(const supervision *job, job_end *end, buffer *last_output);

#endif
