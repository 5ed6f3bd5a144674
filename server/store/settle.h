/* Derives what depends on all of a run's files: their order, which points a resume supersedes, the
 * restarts, and the run's times.
 *
 * It all follows from the files as they are now, never from the order in which they were read. No
 * chunk changes, since a file that seemed to have ended may write again and undo a cut.
 */
#ifndef STORE_SETTLE_H
#define STORE_SETTLE_H

#include "store/model.h"

/* Does nothing if the run is settled. The store's lock must be held, here and below. */
void run_settle(run *changed);

/* Brings the run's last step up to a segment's, if that says where training is. */
void run_note_last_step(run *owner, const segment *part);

#endif
