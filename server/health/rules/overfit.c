/* The validation loss has clearly risen from its best, while the training loss fell. */
#include <inttypes.h>

#include "base/memory.h"
#include "health/evidence.h"
#include "health/rules.h"

enum { MIN_CELLS = 6, LEVEL_CELLS = 3 };

/* The rise must be this share of the best level, and this many deviations. */
static const double RISE_SHARE = 0.15, DEVIATIONS = 3;

/* Meanwhile the training loss must have fallen by this share. */
static const double FALL_SHARE = 0.05;

/* The lowest cell near the lowest level, so that one lucky point elsewhere is not taken. */
static size_t best_cell(const curve *line, curve_window around) {
    size_t best = around.from ? around.from - 1 : 0;

    for (size_t i = best; i <= around.to && i < line->cells.count; i++)
        best = line->cells.items[i].value < line->cells.items[best].value ? i : best;
    return best;
}

/* The two losses may count their steps differently, so they are matched by time if they have one.
 */
static const cell *cell_beside(const curve *line, const cell *moment_of) {
    size_t index = 0, count = line->cells.count;
    bool has_time = time_is_known(moment_of->last_time);

    while (index + 1 < count &&
           (has_time ? line->cells.items[index + 1].first_time <= moment_of->last_time
                     : line->cells.items[index + 1].first_step <= moment_of->last_step))
        index++;
    return &line->cells.items[index];
}

static double level_at(const curve *line, const cell *middle) {
    size_t at = (size_t)(middle - line->cells.items), reach = curve_twentieth(line, 1) / 2;

    reach = reach < at ? reach : at;
    return curve_level(line, at - reach,
                       at + reach < line->cells.count ? at + reach + 1 : line->cells.count);
}

void rule_overfit(trial *judged, finding_list *findings) {
    if (!judged->progress_count || !judged->held_out_loss)
        return;

    const curve *held_out = trial_curve(judged, judged->held_out_loss);
    const curve *training = trial_curve(judged, judged->loss);
    size_t count = held_out->cells.count, width = curve_twentieth(held_out, LEVEL_CELLS);
    if (count < MIN_CELLS || !training->cells.count)
        return;

    curve_window lowest = curve_lowest(held_out, count - width, width);
    const cell *best = &held_out->cells.items[best_cell(held_out, lowest)];
    double now = curve_level(held_out, count - width, count), rise = now - lowest.level;
    if (!(rise > RISE_SHARE * fabs(lowest.level)) ||
        !(rise > DEVIATIONS * curve_noise(held_out, 0, count)))
        return;

    const cell *then = cell_beside(training, best);
    double trained_then = level_at(training, then);
    double trained_now =
        level_at(training, cell_beside(training, &held_out->cells.items[count - 1]));
    if (!(trained_then - trained_now > FALL_SHARE * fabs(trained_then)))
        return;

    finding *found =
        trial_add_finding(findings, judged->held_out_loss, cell_moment(best),
                          must_format("was best at step %" PRId64
                                      ", at %.4g, and has risen to a recent median of %.4g",
                                      best->first_step, best->value, now));
    evidence_add(judged, found, judged->loss, cell_moment(then),
                 must_format("the training loss went on falling, from %.4g to %.4g", trained_then,
                             trained_now));
}
