/* Steps take twice as long as they did, for good. Medians pass over pauses, as for a validation. */
#include "base/memory.h"
#include "health/rules.h"

enum { MIN_INTERVALS = 16, MIN_HELD = 6, HELD_DIVISOR = 8, LULL = 5 };

/* Short of 2, since the measure is noisy. Regular pauses water it down further in a mean. */
static const double FACTOR = 1.9, MEAN_FACTOR = 1.3;

static const double WARM_UP_SHARE = 0.1;

/* This share of the intervals since must be slow, and they must take this long together. */
static const double SLOW_SHARE = 0.8, MIN_SLOW_S = 10;

/* A curve of the seconds that a step took. Each cell starts where its interval did. */
static curve pace_of(const curve *line) {
    curve pace = {.cells = {must_alloc(line->cells.count * sizeof(cell)), 0, line->cells.count}};

    for (size_t i = 1; i < line->cells.count; i++) {
        const cell *before = &line->cells.items[i - 1], *each = &line->cells.items[i];
        double seconds = each->last_time - before->last_time;
        if (each->last_step > before->last_step && time_is_known(before->last_time) &&
            time_is_known(each->last_time) && seconds >= 0)
            pace.cells.items[pace.cells.count++] =
                (cell){.value = seconds / ((double)each->last_step - (double)before->last_step),
                       .first_step = before->last_step,
                       .first_time = before->last_time,
                       .last_time = each->last_time};
    }
    return pace;
}

/* Pauses included, but for the longest. Where points come in bursts, a median sees only the bursts.
 */
static double mean_pace(const curve *pace, size_t from, size_t to) {
    double sum = 0, longest = 0;

    for (const cell *each = pace->cells.items + from; each < pace->cells.items + to; each++) {
        sum += each->value;
        longest = fmax(longest, each->value);
    }
    return (sum - longest) / (double)(to - from - 1);
}

/* An agent first gathers experience without learning from it, which is many times as fast. */
static bool is_end_of_warm_up(const trial *judged, const curve *pace, size_t onset) {
    const cell *cells = pace->cells.items;
    double began = cells[0].first_time;

    return judged->is_game && cells[onset].first_time - began <
                                  WARM_UP_SHARE * (cells[pace->cells.count - 1].last_time - began);
}

static void judge_pace(const trial *judged, const curve *pace, const trial_series *about,
                       finding_list *findings) {
    const cell *cells = pace->cells.items;
    size_t count = pace->cells.count, slow = 0;
    size_t held = count / HELD_DIVISOR > MIN_HELD ? count / HELD_DIVISOR : MIN_HELD,
           onset = count - held;
    double before = curve_level(pace, 0, held), now = curve_level(pace, onset, count);
    if (!(before > 0 && now >= FACTOR * before && isfinite(now)))
        return;

    double between = sqrt(before) * sqrt(now);
    while (onset > held && curve_level(pace, onset - LULL, onset) > between)
        onset--;
    for (onset -= LULL / 2; onset + 2 < count && !(cells[onset].value > between);)
        onset++;
    for (size_t i = onset; i < count; i++)
        slow += cells[i].value > between;

    if ((double)slow >= SLOW_SHARE * (double)(count - onset) &&
        curve_level(pace, count - LULL, count) > between &&
        cells[count - 1].last_time - cells[onset].first_time >= MIN_SLOW_S &&
        mean_pace(pace, onset, count) > MEAN_FACTOR * mean_pace(pace, 0, onset) &&
        !is_end_of_warm_up(judged, pace, onset))
        trial_add_finding(findings, about, cell_moment(&cells[onset]),
                          must_format("has slowed down: a step takes %.3g s, %.1f times the %.3g "
                                      "s that it took at first",
                                      now, now / before, before));
}

void rule_slowdown(trial *judged, finding_list *findings) {
    trial_series *about = judged->loss ? judged->loss : judged->longest;
    if (!about)
        return;

    curve pace = pace_of(trial_curve(judged, about));
    if (pace.cells.count >= MIN_INTERVALS)
        judge_pace(judged, &pace, about, findings);
    curve_free(&pace);
}
