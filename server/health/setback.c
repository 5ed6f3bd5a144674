#include "health/setback.h"

#include "health/onset.h"

enum {
    MIN_CELLS = 8,
    FEW_CELLS = 12, /* with fewer, the rise must be this many times what is needed otherwise: */
    FEW_CELLS_FACTOR = 5,
    ZOOM = 4,
};

/* The level must rise by this many deviations of one cell, or of the median of those that held. */
static const double CELL_DEVIATIONS = 2, LEVEL_DEVIATIONS = 16;

/* The cells that held must lie this many standard errors above those before. A curve is judged
 * again at every point, so chance gets many tries. Fewer will do at a level that it has never had.
 */
static const double RISE_ERRORS = 9, RECORD_ERRORS = 6;

static const double ONSET_SHARE = 0.25;

/* A fall is clear if it is this many standard errors, and this share of the rise. */
static const double FALL_ERRORS = 2, FALL_SHARE = 0.03;

/* A twenty-fifth of the curve and at least five cells, but no more than a quarter of it. */
static size_t cells_to_hold(size_t count) {
    size_t wanted = count / 25 > 5 ? count / 25 : 5;
    return wanted < count / 4 ? wanted : count / 4;
}

/* The cell from which those that are up outnumber the others by the most. */
static size_t find_onset(const curve *line, size_t earliest, double threshold) {
    size_t onset = line->cells.count - 1, lead = 0;

    for (size_t i = earliest; i < line->cells.count; i++) {
        if (!(line->cells.items[i].value > threshold))
            lead -= lead > 0;
        else if (lead++ == 0)
            onset = i;
    }
    return onset;
}

/* The most cells in a row that were as high before, after the curve had once come down. */
static size_t longest_earlier_rise(const curve *line, size_t onset, double threshold) {
    size_t longest = 0, current = 0;
    bool has_been_down = false;

    for (size_t i = 0; i < onset; i++) {
        bool is_up = line->cells.items[i].value > threshold;
        current = is_up && has_been_down ? current + 1 : 0;
        longest = current > longest ? current : longest;
        has_been_down |= !is_up;
    }
    return longest;
}

/* The noise of a positive curve is mostly a factor, which logarithms make the same at any level. */
static void copy_evenly(const curve *line, double *values) {
    bool is_positive = true;

    for (size_t i = 0; i < line->cells.count; i++)
        is_positive &= line->cells.items[i].value > 0;
    for (size_t i = 0; i < line->cells.count; i++)
        values[i] = is_positive ? log(line->cells.items[i].value) : line->cells.items[i].value;
}

/* A steady slope is no noise. Neighbours are often alike, so a longer curve skips one. */
static double noise_of(const double *values, size_t count) {
    size_t lag = count > 2 * FEW_CELLS ? 2 : 1;
    double changes[CURVE_MAX_CELLS] = {0};

    for (size_t i = lag; i < count; i++)
        changes[i - lag] = values[i] - values[i - lag];

    double slope = median(changes, count - lag);
    for (size_t i = 0; i < count - lag; i++)
        changes[i] = fabs(changes[i] - slope);
    return median(changes, count - lag) / MEDIAN_DISTANCE;
}

/* The best level may be a lucky dip, and the last a run of bad luck. So this holds all the cells
 * since the onset against a stretch before it.
 */
static bool is_beyond_chance(const curve *line, curve_window best, size_t onset) {
    size_t count = line->cells.count, held = count - onset;
    size_t from = best.from + MIN_CELLS < onset ? best.from
                  : onset > MIN_CELLS           ? onset - MIN_CELLS
                                                : 0;
    double values[CURVE_MAX_CELLS + 1];

    copy_evenly(line, values);
    double error =
        noise_of(values, count) * sqrt(1.0 / (double)held + 1.0 / (double)(onset - from));
    double since = median(values + onset, held);
    double before = median(values + from, onset - from), highest = quantile(values, onset, 1);
    return since - before > (since - highest > error ? RECORD_ERRORS : RISE_ERRORS) * error;
}

static bool find_at_end(const curve *line, double (*needed)(const curve *, const setback *),
                        setback *found) {
    size_t count = line->cells.count, hold = cells_to_hold(count);
    if (count < MIN_CELLS)
        return false;

    curve_window best = curve_lowest(line, count - hold, curve_twentieth(line, 3));
    *found = (setback){.best = best.level,
                       .now = curve_level(line, count - hold, count),
                       .gain = fmax(line->start - best.level, 0)};

    double least = needed(line, found) * (count < FEW_CELLS ? FEW_CELLS_FACTOR : 1);
    double rise = found->now - found->best, halfway = found->best + least / 2;
    if (!(rise > least) || !(curve_level(line, count - (hold < 3 ? hold : 3), count) > halfway))
        return false;

    /* What wandered a little above its best before a great rise was not yet part of that. */
    size_t earliest = (best.from + best.to + 1) / 2;
    double clearly_up = found->best + fmax(least / 2, fmin(rise * ONSET_SHARE, 2 * least));
    found->threshold = halfway;
    found->onset = find_onset(line, earliest, clearly_up);
    while (found->onset > earliest && line->cells.items[found->onset - 1].value > halfway)
        found->onset--;
    found->first_bad = &line->cells.items[found->onset];
    size_t held = count - found->onset;
    double noise = curve_noise(line, 0, found->onset > MIN_CELLS ? found->onset : MIN_CELLS);

    /* A curve that goes up and down by design must stay up for longer than it has before. */
    return held >= hold && held > 2 * longest_earlier_rise(line, found->onset, clearly_up) &&
           rise > noise * fmax(CELL_DEVIATIONS, LEVEL_DEVIATIONS / sqrt((double)held)) &&
           is_beyond_chance(line, best, found->onset);
}

/* Whether what was found in the curve's beginning has lasted to its end, with no sign of learning.
 */
static bool has_lasted(const curve *line, double (*needed)(const curve *, const setback *),
                       setback *found) {
    size_t count = line->cells.count;

    for (found->onset = 1; found->onset + 1 < count && line->cells.items[found->onset].last_step <
                                                           found->first_bad->first_step;)
        found->onset++;
    found->now = curve_level(line, count - cells_to_hold(count), count);
    return found->now - found->best > needed(line, found) &&
           find_onset(line, found->onset, found->threshold) <=
               found->onset + curve_twentieth(line, 1) &&
           !setback_is_healing(line, found);
}

/* A short good time vanishes in the medians of a long run. So it looks at ever shorter beginnings.
 */
static bool find_early(const curve *line, curve part,
                       double (*needed)(const curve *, const setback *), setback *found) {
    double now = line->cells.items[line->cells.count - 1].value, lowest = INFINITY;

    for (size_t i = 0; i < part.cells.count; i++)
        lowest = fmin(lowest, part.cells.items[i].value);
    for (; now > lowest && part.cells.count >= FEW_CELLS; part.cells.count /= ZOOM) {
        if (find_at_end(&part, needed, found) && has_lasted(line, needed, found))
            return true;
    }
    return false;
}

bool setback_find(const curve *line, double (*needed)(const curve *, const setback *),
                  setback *found) {
    curve beginning = *line;
    if (line->cells.count < MIN_CELLS)
        return false;

    beginning.cells.count /= ZOOM;
    return find_at_end(line, needed, found) || find_early(line, beginning, needed, found) ||
           (line->head && find_early(line, *line->head, needed, found));
}

moment setback_moment(trial *judged, trial_series *of, const setback *found) {
    return onset_of_rise(judged, of, found->first_bad - 1, found->first_bad, found->threshold);
}

bool setback_is_healing(const curve *line, const setback *found) {
    size_t count = line->cells.count, third = (count - found->onset) / 3;
    if (!third)
        return false;

    double first = curve_level(line, found->onset, found->onset + third);
    double middle = curve_level(line, found->onset + third, count - third);
    double last = curve_level(line, count - third, count);
    double error = curve_noise(line, found->onset, count) / sqrt((double)third);
    return first > middle && middle > last &&
           first - last > fmax(FALL_ERRORS * error, FALL_SHARE * (first - found->best));
}
