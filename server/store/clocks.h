/* When each file of a run was written, by one clock. The store's lock must be held.
 *
 * A job that moves to another machine goes on by another clock, and may seem to have ended before
 * it began. So a file that only continues another's steps is put after it, whatever their times
 * say.
 */
#ifndef STORE_CLOCKS_H
#define STORE_CLOCKS_H

#include "store/model.h"

/* Sets each source's `begin`, `end`, `clock_offset` and `is_followed`, and the run's `guide`. Goes
 * by each series' `points`.
 */
void clocks_settle(run *owner);

/* Whether a series would be a better guide than `guide`, which may be NULL. */
bool clocks_prefer(const series *each, const series *guide);

#endif
