/* Keeps a run's series equal to the segments of its files. Expects the store's lock to be held. */
#ifndef STORE_SERIES_H
#define STORE_SERIES_H

#include "store/model.h"

/* Gives an attached file's segments, from `first` on, to their series. */
void series_link(source *file, size_t first);

/* Takes all its segments out again. A series goes with its last segment. */
void series_unlink(const source *file);

#endif
