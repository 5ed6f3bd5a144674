/* The event file that `tailboard run` writes beside a job's logs. docs/job-record.md describes it.
 */
#ifndef JOB_JOB_RECORD_H
#define JOB_JOB_RECORD_H

#include "job/machine.h"
#include "store/store.h"

typedef struct job_record job_record;

/* Creates the file and its folders, before the job starts. It starts no thread, as the caller forks
 * afterwards. Returns NULL, with the reason logged. The functions below accept that, and log a
 * write that fails only once.
 */
job_record *job_record_open(const char *folder);

/* `data` follows the folder, and may still be loading. */
void job_record_add_gauges(job_record *record, store *data, const gauge_list *gauges);

/* `data` has read all that the job wrote. Returns whether the outcome reached the file. */
bool job_record_end(job_record *record, store *data, const outcome *ending);

/* The runs in `data` that were written since the record was opened, by name. */
label_list job_record_written_runs(const job_record *record, store *data);

void job_record_close(job_record *record);

#endif
