/* When each file of a run was written, by one clock. The store's lock must be held.
 *
 * A job that moves to another machine goes on by another clock, and may seem to have ended before
 * it began. So a file that only continues another's steps is put after it, whatever their times
 * say.
 */
#ifndef STORE_CLOCKS_H
#define STORE_CLOCKS_H

#include "store/model.h"

/* Sets each source's `begin`, `end` and `clock_offset`. */
void clocks_settle(run *owner);

#endif
