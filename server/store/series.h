/* Keeps a run's series equal to the segments of its files. Expects the store's lock to be held. */
#ifndef STORE_SERIES_H
#define STORE_SERIES_H

#include "store/model.h"

/* Both return whether that has changed which kinds are declared. */

/* Gives an attached file's segments, from `first` on, to their series. */
bool series_link(source *file, size_t first);

/* Takes all its segments out again. A series goes with its last segment. */
bool series_unlink(const source *file);

/* NULL if the run has none. */
const series *series_find(const run *owner, const char *tag, sample_kind kind);

uint64_t segment_points(const segment *part);

/* Brings the `high_step` of the segment's series up to its own. */
static inline void series_note_high_step(const segment *part) {
    if (part->high_step > part->whole->high_step)
        part->whole->high_step = part->high_step;
}

/* How many steps lie between its points, on average. 0 if it has only one step. */
double segment_stride(const segment *part);

/* As store_declared_kind. */
sample_kind series_declared_kind(const run *owner, label *tag);

/* The guess at its tag, made when it is first wanted. */
tag_meaning series_meaning(series *of);

/* Whether all its points come from the records of jobs. */
bool series_is_of_machine(const series *each);

/* Whether any point is not finite, superseded or not. */
bool series_has_nonfinite(const series *each);

#endif
