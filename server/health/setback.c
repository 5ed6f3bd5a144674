#include "health/setback.h"

#include "health/onset.h"

enum {
    MIN_CELLS = 8,
    FEW_CELLS = 12, /* with fewer, the rise must be this many times what is needed otherwise: */
    FEW_CELLS_FACTOR = 5,
    LULL_CELLS = 5, /* the median of so many says whether the curve is up */
};

/* The level must rise by this many deviations of one cell, or of the median of those that held. */
static const double CELL_DEVIATIONS = 2, LEVEL_DEVIATIONS = 16;

/* A fall is clear if it is this many standard errors, and this share of the rise. */
static const double FALL_ERRORS = 2, FALL_SHARE = 0.03;

/* A twenty-fifth of the curve and at least five cells, but no more than a quarter of it. */
static size_t cells_to_hold(size_t count) {
    size_t wanted = count / 25 > 5 ? count / 25 : 5;
    return wanted < count / 4 ? wanted : count / 4;
}

/* Walks back through lulls, and then forward to the first cell that is up. */
static size_t find_onset(const curve *line, size_t from, double threshold) {
    size_t onset = from;

    while (onset > 1 &&
           curve_level(line, onset > LULL_CELLS ? onset - LULL_CELLS : 0, onset) > threshold)
        onset--;
    onset = onset > LULL_CELLS / 2 + 1 ? onset - LULL_CELLS / 2 : 1;
    while (onset + 1 < line->cells.count && !(line->cells.items[onset].value > threshold))
        onset++;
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

bool setback_find(const curve *line, double (*needed)(const curve *, const setback *),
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

    found->threshold = halfway;
    found->onset = find_onset(line, count - hold, halfway);
    size_t held = count - found->onset;
    double noise = curve_noise(line, 0, found->onset);

    /* A curve that goes up and down by design must stay up for longer than it has before. */
    return held >= hold && held > 2 * longest_earlier_rise(line, found->onset, halfway) &&
           rise > noise * fmax(CELL_DEVIATIONS, LEVEL_DEVIATIONS / sqrt((double)held));
}

moment setback_moment(trial *judged, trial_series *of, const setback *found) {
    const cell *first_bad = &trial_curve(judged, of)->cells.items[found->onset];
    return onset_of_rise(judged, of, first_bad - 1, first_bad, found->threshold);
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
