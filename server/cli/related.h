/* A run's verdict depends on the other runs of its trial. So a command that loads only some runs
 * must load those too, and can go by names alone to find them.
 */
#ifndef CLI_RELATED_H
#define CLI_RELATED_H

#include "query/view.h"

/* A filter for the wanted runs and all that may share a trial with one. `runs` has the sorted names
 * of every run. The filter borrows from both; free it with name_filter_free.
 */
name_filter related_runs(const label_list *runs, const name_filter *wanted);

#endif
