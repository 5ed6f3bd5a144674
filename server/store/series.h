/* Keeps a run's series equal to the segments of its files. Expects the store's lock to be held. */
#ifndef STORE_SERIES_H
#define STORE_SERIES_H

#include "store/model.h"

/* Both return whether that has changed which kinds are declared. */

/* Gives an attached file's segments, from `first` on, to their series. */
bool series_link(source *file, size_t first);

/* Takes all its segments out again. A series goes with its last segment. */
bool series_unlink(const source *file);

/* As store_declared_kind. */
sample_kind series_declared_kind(const run *owner, label *tag);

#endif
