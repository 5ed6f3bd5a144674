/* A scalar series as the rules see it: its finite values, in at most CURVE_MAX_CELLS cells.
 *
 * A cell is one point, or in a longer series the mean of a few. In a very long one it is made of
 * chunks' summaries, which stay closed. So a rule costs about the same in a run of any length.
 *
 * A curve follows one line of training. Of writers that ran at once it takes one, and where steps
 * go back without a restart, as in the folds of a cross-validation, it begins again.
 */
#ifndef HEALTH_CURVE_H
#define HEALTH_CURVE_H

#include "query/scan.h"

enum { CURVE_MAX_CELLS = 1024 };

/* The median of the distance between two normal values, in deviations. */
static const double MEDIAN_DISTANCE = 0.954;

typedef struct {
    double value, high; /* the mean and the greatest */
    int64_t first_step, last_step;
    double first_time, last_time;
    uint64_t points;
} cell;

/* A zeroed curve is empty. */
typedef struct curve {
    LIST(cell) cells;
    uint64_t points;
    double start; /* the mean of its first three points */

    /* If its cells hold many points: its first ones again, with a cell each. Otherwise NULL. */
    struct curve *head;
} curve;

/* Each view after the first is a resume, in another run, of the one before. */
curve curve_make(scan *walk, const series_view *const *views, size_t count);
void curve_free(curve *unwanted);

/* Turns it upside down, so that a score falls as a loss does. Each `high` is then just the value.
 */
void curve_flip(curve *changed);

/* These take the cells from `from` up to before `to`, of which there must be some. */

/* The median. */
double curve_level(const curve *of, size_t from, size_t to);

/* The deviation of a cell from its level, told by the median change between neighbours. */
double curve_noise(const curve *of, size_t from, size_t to);

uint64_t curve_points(const curve *of, size_t from, size_t to);

typedef struct {
    double level;
    size_t from, to;
} curve_window;

/* The lowest level of a window of `width` cells before `to`. Windows overlap by half. */
curve_window curve_lowest(const curve *of, size_t to, size_t width);

/* How many cells make a twentieth of it, but at least `fewest`. */
size_t curve_twentieth(const curve *of, size_t fewest);

/* The value with that share of the values below it. It reorders them, and there must be some. */
double quantile(double *values, size_t count, double share);

static inline double median(double *values, size_t count) {
    return quantile(values, count, 0.5);
}

#endif
