/* The files that `tailboard run` keeps beside a job's logs, and what its record says.
 * docs/job-record.md describes them.
 */
#ifndef SAMPLE_JOB_H
#define SAMPLE_JOB_H

#include <stdint.h>

#include "base/list.h"
#include "sample/outcome.h"

/* Ends the name of a job record, which is an event file. */
#define JOB_RECORD_SUFFIX ".tailboard-run"

/* The job's output, in the same folder. A second job at the same time has its process id before the
 * extension.
 */
#define CONSOLE_FILE_NAME "tailboard-console.log"

bool job_is_record(const char *path);
bool job_is_console(const char *path);

/* The name that the console of a record's job has if it was such a second one. The caller frees it.
 */
char *job_own_console_name(const char *record_path);

/* A run that a job's outcome belongs to. */
typedef struct {
    char *name;     /* below the record's folder, or "."; clean text, owned */
    uint64_t bytes; /* of its logs when the job ended */
} job_run;

typedef LIST(job_run) job_run_list;

/* A zeroed one is of a job that has not ended. */
typedef struct {
    outcome outcome;
    job_run_list runs;  /* by name */
    bool wrote_nothing; /* so `runs` has only the folder's own */
    char *last;         /* the name of the run that was written last; owned; NULL if unknown */
} job_ending;

void job_ending_sort(job_ending *ending);

/* NULL if the outcome does not belong to a run of that name. */
const job_run *job_ending_find(const job_ending *ending, const char *name);

job_ending job_ending_copy(const job_ending *from);

/* Leaves it zeroed. */
void job_ending_free(job_ending *ending);

#endif
