/* Boils a run's findings down to a few lines. When 500 tags go NaN in one step, that is one beat of
 * the story, and when they go one by one, only the beats that matter most are kept.
 */
#ifndef TERMINAL_BEATS_H
#define TERMINAL_BEATS_H

#include "health/health.h"

enum { BEAT_NAMED = 4 };

/* Findings that say the same of the same step. Borrows from the verdict. */
typedef struct {
    const finding *named[BEAT_NAMED]; /* the first is the one to describe; losses come early */
    size_t count;
    bool is_chosen;
} beat;

typedef LIST(beat) beat_list;

/* The chosen beats, in time order. `*left_out` is how many findings they do not cover. */
beat_list beats_choose(const verdict *judged, size_t *left_out);

#endif
