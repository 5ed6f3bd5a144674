/* Finds the runs that are parts of one training: a trial. docs/event-files.md has the rules. The
 * store's lock must be held.
 */
#ifndef STORE_TRIALS_H
#define STORE_TRIALS_H

#include "store/model.h"

/* Does nothing unless a run has come or gone, or has changed in a way that matters here. */
void trials_settle(store *data);

/* A number that changes whenever one of the runs of this one's trial does. */
uint64_t trial_stamp(const store *data, const run *member);

/* A number that changes whenever they do more than grow longer. Settles them. */
uint64_t trial_makeup(const run *member);

#endif
