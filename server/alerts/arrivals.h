/* Which of a run's events are news, and when the last of them was written.
 *
 * An event's date is by its writer's clock, which may be wrong, and this machine's wall clock may
 * jump. So dates only tell old events from new ones, and every wait is by the monotonic clock.
 *
 * The points of a text log often have no date. The run's is then its file's, which a copy renews,
 * so what the run holds when it is first seen counts as old, and steps tell what came after.
 */
#ifndef ALERTS_ARRIVALS_H
#define ALERTS_ARRIVALS_H

#include "base/clock.h"
#include "health/verdict_cache.h"

/* A stretch in which the dates have advanced as fast as our own clock. */
typedef struct {
    double first_date, began_s;
    unsigned looks;
} pace;

/* Names that end in _s are monotonic times, and the other times are dates. */
typedef struct {
    timeline times; /* as last believed */
    double newest, written_s;
    instant seen;

    double old_until;     /* events up to this date were there before we watched */
    bool has_old_trouble; /* some of them are bad */
    bool has_new_events;
    pace steady;

    /* For points that have no date. */
    double old_until_step; /* those up to this step are old: all at first, none if none is bad */
    bool is_of_own_job;    /* then a run that turns up is no copy */
    bool may_be_copy;      /* all that it holds has come in one go */
    double last_step;      /* as last believed, as are the next two */
    size_t restarts;
    uint64_t bytes, piece_bytes; /* the latter is what it last grew by */
    bool is_rewound;             /* its steps have gone back, and that is not yet believed */

    uint64_t revision;
    double rewritten_until_s;
} arrivals;

/* For a run that is seen for the first time. `began` is when watching did. */
arrivals arrivals_begin(const report *latest, instant began, bool has_own_job, instant now);

/* Returns false if the run is being rewritten, and is not to be believed before
 * `rewritten_until_s`.
 */
bool arrivals_update(arrivals *known, const report *latest, instant now);

/* Whether a point was written while we watched. */
bool arrivals_is_new(const arrivals *known, moment at);

#endif
