/* Finds that a curve has lost what it had gained, and stayed so: the core of a blow-up and of a
 * collapse. Lower is better. All measures are medians and ratios, so a curve may have any scale, be
 * negative, or be very noisy.
 */
#ifndef HEALTH_SETBACK_H
#define HEALTH_SETBACK_H

#include "health/trial.h"

typedef struct {
    double best, now;      /* levels */
    double gain;           /* from its start to its best; not negative */
    size_t onset;          /* the first bad cell */
    double threshold;      /* above which a cell is bad */
    const cell *first_bad; /* that cell, or a finer one in the curve's head; one lies before it */
} setback;

/* `needed` gives the rise above the best level that counts, from `best` and `gain`. */
bool setback_find(const curve *line, double (*needed)(const curve *, const setback *),
                  setback *found);

/* The point at which it began. */
moment setback_moment(trial *judged, trial_series *of, const setback *found);

/* Whether it is clearly on its way down again. */
bool setback_is_healing(const curve *line, const setback *found);

#endif
