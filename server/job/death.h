/* Says how a job ended, from its status, its last output and what the machine shows. */
#ifndef JOB_DEATH_H
#define JOB_DEATH_H

#include <sys/types.h>

#include "base/bytes.h"
#include "sample/outcome.h"

/* What the supervisor saw. */
typedef struct {
    pid_t job;
    int exit_code;     /* if it exited */
    int signal;        /* that ended it, or 0 */
    int signal_before; /* the last that asked the job to end, or 0 */
    double signal_time;
    bool was_stopped; /* by --stop-on */
    double time;
} job_end;

typedef struct {
    span last_output;        /* ends in a newline */
    const char *stop_reason; /* or NULL */
    bool saw_memory_kill;
    double time_limit; /* at which the scheduler ends the job, or 0 */
} death_signs;

/* The caller frees it. */
outcome death_explain(const job_end *end, const death_signs *signs);

/* The time limit that the environment tells of, or 0. */
double death_time_limit(void);

#endif
