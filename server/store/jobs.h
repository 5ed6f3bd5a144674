/* Which job's record speaks for a run. A record lies in the run's folder or in one above it.
 * docs/job-record.md gives the rules.
 *
 * All of these expect the store's lock to be held, and the first three its trials to be settled.
 */
#ifndef STORE_JOBS_H
#define STORE_JOBS_H

#include "store/model.h"

/* The record whose outcome is still the run's, or NULL. */
const source *jobs_find_ending(const store *data, const run *owner);

/* That one, or else the record of the latest job that has not ended and may be writing the run. It
 * is never one from above all that is read. */
const source *jobs_find_cover(const store *data, const run *owner);

/* For a run's ending: whether the run that the job wrote last is being read, and is of another
 * trial. */
bool jobs_went_on_to_other_trial(const store *data, const source *record, const run *owner);

/* For such a record: whether another job has begun in its folder since it ended. */
bool jobs_has_successor(const source *record);

/* Gives `revision` to the runs in and below the record's folder: to all if `is_news`, and otherwise
 * to those that its job may be writing.
 */
void jobs_touch_runs(const store *data, const source *record, bool is_news, uint64_t revision);

#endif
