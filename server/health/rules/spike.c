/* The loss jumped far beyond its noise, and came back. */
#include <inttypes.h>

#include "base/memory.h"
#include "health/evidence.h"
#include "health/onset.h"
#include "health/rules.h"

enum { MIN_BEFORE = 8, MAX_BEFORE = 40, RISING_CELLS = 4, SETTLED_CELLS = 3 };

/* The jump must be these shares of the progress so far, and of the level that it left. */
static const double PROGRESS_SHARE = 0.2, LEVEL_SHARE = 0.3;

/* It must also go this many times as far as the top tenth before it did, and as the highest. */
static const double TOP_FACTOR = 5, HIGHEST_FACTOR = 2.5, TOP_SHARE = 0.9;

/* The noise of a loss of few examples is a factor. A jump must be this power of that factor. */
static const double TOP_POWER = 3;

/* It has begun once it has gone this share of the way up, or has doubled and undone all progress.
 */
static const double BEGUN_SHARE = 0.25;

/* It has come back once no more than this share of the jump, or of the progress, is left. */
static const double LEFT_SHARE = 0.25;

typedef struct {
    size_t first, end; /* cells; `end` is 0 if it has not come back */
    double level, peak;
} spike;

static double highest_in(const curve *line, size_t from, size_t to) {
    double highest = -INFINITY;

    for (size_t i = from; i < to && i < line->cells.count; i++)
        highest = line->cells.items[i].high > highest ? line->cells.items[i].high : highest;
    return highest;
}

/* Looks at the cells from `calm_from` up to `at` for what is usual. */
static bool jumps_at(const curve *line, size_t calm_from, size_t at, spike *found) {
    const cell *cells = line->cells.items;
    size_t from = at - calm_from > MAX_BEFORE ? at - MAX_BEFORE : calm_from;
    double highs[MAX_BEFORE];

    /* Most cells fail these two, which need no median. */
    if (!(cells[at].high - cells[at - 1].value >
          LEVEL_SHARE / RISING_CELLS * fabs(cells[at - 1].value)) ||
        !(cells[at].high > highest_in(line, at - MIN_BEFORE, at)))
        return false;

    double level = curve_level(line, at - MIN_BEFORE, at), usual = curve_level(line, from, at);
    *found = (spike){.first = at, .level = level, .peak = highest_in(line, at, at + RISING_CELLS)};
    double jump = found->peak - level;
    if (!(jump > fmax(PROGRESS_SHARE * (line->start - level), LEVEL_SHARE * fabs(level))))
        return false;

    for (size_t i = from; i < at; i++)
        highs[i - from] = cells[i].high;
    double top = quantile(highs, at - from, TOP_SHARE) - usual;
    if (usual > 0 && !(found->peak > usual * pow(1 + top / usual, TOP_POWER)))
        return false;
    return jump > TOP_FACTOR * top &&
           jump > HIGHEST_FACTOR * (highest_in(line, from, at) - usual) &&
           cells[at].high - level > top;
}

static void find_end(const curve *line, spike *found) {
    double progress = fmax(line->start - found->level, LEVEL_SHARE * fabs(found->level));
    double back = found->level + LEFT_SHARE * fmin(found->peak - found->level, progress);

    for (size_t i = found->first + 1; i + SETTLED_CELLS <= line->cells.count && !found->end; i++) {
        if (curve_level(line, i, i + SETTLED_CELLS) <= back &&
            line->cells.items[i].high < found->peak)
            found->end = i;
    }
}

static double last_level(const curve *line) {
    return curve_level(line, line->cells.count - MIN_BEFORE, line->cells.count);
}

static bool has_mostly_fallen(const curve *line, const spike *found) {
    return found->first + MIN_BEFORE < line->cells.count &&
           last_level(line) - found->level < LEFT_SHARE * (found->peak - found->level);
}

/* Noise may have lifted the cells before the jump a little. */
static moment moment_of(trial *judged, const curve *line, const spike *found) {
    double far = fmax(line->start - found->level, fabs(found->level));
    double threshold = found->level + fmin(BEGUN_SHARE * (found->peak - found->level), far);
    const cell *first = &line->cells.items[found->first];

    while (!(first->high >= threshold) && first + 1 < line->cells.items + line->cells.count)
        first++;
    return onset_of_jump(judged, judged->loss, first, threshold);
}

/* A schedule that returns to its old rate lifts the loss by design, but never past its start. */
static bool is_warm_restart(trial *judged, const curve *line, const spike *found) {
    return found->peak < line->start &&
           evidence_rate_restarted(judged, judged->loss, moment_of(judged, line, found));
}

void rule_spike(trial *judged, finding_list *findings) {
    const curve *line = judged->progress_count ? trial_curve(judged, judged->loss) : NULL;
    size_t count = 0, calm_from = 0;
    spike first = {0}, each;

    for (size_t at = MIN_BEFORE; line && at < line->cells.count; at++) {
        if (!jumps_at(line, calm_from, at, &each))
            continue;

        find_end(line, &each);
        if (!each.end && !count && has_mostly_fallen(line, &each)) {
            first = each;
            count++;
        }
        if (!each.end)
            break;
        if (!is_warm_restart(judged, line, &each) && !count++)
            first = each;
        calm_from = each.end;
        at = calm_from + MIN_BEFORE - 1;
    }
    if (!count)
        return;

    buffer message = {0};
    buffer_printf(&message, "jumped from %.4g to %.4g, and came back", first.level, first.peak);
    if (first.end > first.first + MAX_BEFORE)
        buffer_printf(&message, " only at step %" PRId64, line->cells.items[first.end].first_step);
    if (!first.end)
        buffer_printf(&message, " as far as %.4g", last_level(line));
    if (count > 1)
        buffer_printf(&message, "; the first of %zu spikes", count);
    trial_add_finding(findings, judged->loss, moment_of(judged, line, &first),
                      buffer_take(&message));
}
