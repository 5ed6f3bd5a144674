/* Derives what depends on all of a run's files: their order, which points a resume supersedes, the
 * restarts, and the run's times.
 *
 * It all follows from the files as they are now, never from the order in which they were read. No
 * chunk changes, since a file that seemed to have ended may write again and undo a cut.
 */
#ifndef STORE_SETTLE_H
#define STORE_SETTLE_H

#include "store/model.h"

/* Does nothing if the run has not changed. The store's lock must be held. */
void run_settle(run *changed);

#endif
