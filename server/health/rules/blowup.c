/* A training loss that stays finite, but has lost most of its progress or risen far above its
 * start. */
#include "health/rules/blowup.h"

#include "base/memory.h"
#include "health/rules.h"

/* The rise must undo this share of the progress, and be this large beside the best level itself. */
static const double LOST_SHARE = 0.5, SIZE_SHARE = 0.5;

/* A loss that never fell by this share of its start has little to lose, and must rise by more. */
static const double CLEAR_PROGRESS = 0.25, SIZE_SHARE_WITHOUT_PROGRESS = 1.5;

/* What is held out still has its gain if it has lost less than this share of it. */
static const double KEPT_LOSS_SHARE = 0.2;

/* A validation loss this near its best is unharmed, even if it had little to gain. */
static const double UNHARMED_SHARE = 0.05;

/* A spike may last for a fifth of the run so far, or for this many points if that is fewer. */
enum { SPIKE_DIVISOR = 5, MAX_SPIKE_POINTS = 1000 };

/* A rise of this many times all the progress is no new start. */
static const double HOPELESS_FACTOR = 30;

/* Too few good points give no level or noise to go by, so the rise must be beyond all doubt. A
 * first value that is tiny may be so by chance, as a policy's loss is.
 */
static const double AT_ONCE_FACTOR = 1e4, AT_ONCE_MIN_START = 0.01;
enum {
    AT_ONCE_MAX_ONSET = 10,
    AT_ONCE_MIN_HELD = 20,
    AT_ONCE_LAPSE_DIVISOR = 10,
    AT_ONCE_LAST_CELLS = 5
};

static double needed_rise(const curve *line, const setback *so_far) {
    bool has_progress = so_far->gain >= CLEAR_PROGRESS * fabs(line->start);
    double share = has_progress ? SIZE_SHARE : SIZE_SHARE_WITHOUT_PROGRESS;

    /* A loss may be logged as 0 until the learning begins. */
    if (line->start == 0 && so_far->best == 0)
        return INFINITY;
    return fmax(LOST_SHARE * so_far->gain, share * fabs(so_far->best));
}

/* The points of a text log may have no times. */
static bool begins_after(const cell *later, moment at) {
    return time_is_known(at.time) ? later->first_time > at.time : later->first_step > at.step;
}

/* If the model is as good as ever by a measure taken since, the loss has only changed its meaning.
 */
static bool is_still_good(trial *judged, trial_series *measure, moment since) {
    const curve *line = measure ? trial_curve(judged, measure) : NULL;
    size_t count = line ? line->cells.count : 0;
    if (count < 3 || !begins_after(&line->cells.items[count - 1], since))
        return false;

    size_t width = curve_twentieth(line, 1), from = count - 1;
    while (from + width > count && begins_after(&line->cells.items[from - 1], since))
        from--;

    double best = curve_lowest(line, count, count - from).level, first = line->cells.items[0].value;
    double lost = curve_level(line, from, count) - best;
    return (first - best > curve_noise(line, 0, count) &&
            lost < KEPT_LOSS_SHARE * (first - best)) ||
           (measure == judged->held_out_loss && lost < UNHARMED_SHARE * fabs(best));
}

static bad_streak streak_of(const curve *line, size_t onset) {
    const cell *cells = line->cells.items;
    size_t last = line->cells.count - 1, became = onset, from = last;
    uint64_t enough = line->points / SPIKE_DIVISOR;
    bad_streak streak = {.count = curve_points(line, onset, last + 1),
                         .first_step = cells[onset].first_step,
                         .last_time = cells[last].last_time,
                         .last_step = cells[last].last_step};

    enough = enough < MAX_SPIKE_POINTS ? enough : MAX_SPIKE_POINTS;
    streak.is_lasting = streak.count >= enough;
    for (uint64_t points = cells[became].points; points < enough && became < last;)
        points += cells[++became].points;
    for (uint64_t points = cells[from].points; points < MIN_LASTING && from > onset;)
        points += cells[--from].points;
    streak.became_lasting = cells[became].last_time;
    streak.lasting_from = cells[from].first_time;
    streak.became_lasting_step = cells[became].last_step;
    streak.lasting_from_step = cells[from].first_step;
    return streak;
}

static bool is_hopeless(const setback *found) {
    return found->now - found->best >= HOPELESS_FACTOR * fmax(found->gain, fabs(found->best));
}

/* A total rises by design as the weight of a KL term or a penalty is turned up. */
static bool has_only_auxiliary_risen(trial *judged, const trial_series *loss, moment since) {
    size_t terms = 0, auxiliaries = 0;

    for (size_t i = 0; loss->meaning.part == PART_TOTAL && i < judged->series.count; i++) {
        trial_series *each = &judged->series.items[i];
        if (!is_training_loss(each) || each->view->kind != KIND_SCALAR || each->is_outdated)
            continue;
        if (each->meaning.part == PART_TERM && !is_still_good(judged, each, since))
            return false;

        terms += each->meaning.part == PART_TERM;
        auxiliaries += each->meaning.part == PART_AUXILIARY;
    }
    return terms && auxiliaries;
}

/* A new stage or fold starts high and falls, as a spike does. So a falling loss gets the benefit of
 * the doubt for as long as a spike may last, unless it is beyond anything that a start would be.
 */
static bool may_come_back(const curve *line, const setback *found) {
    return setback_is_healing(line, found) && !streak_of(line, found->onset).is_lasting &&
           !is_hopeless(found);
}

/* A ruined model still gets a batch right now and then, and its loss is then 0. */
static bool stays_above(const curve *line, size_t from, double threshold) {
    size_t count = line->cells.count, below = 0;

    for (size_t i = from; i < count; i++)
        below += !(line->cells.items[i].value > threshold);
    return below * AT_ONCE_LAPSE_DIVISOR <= count - from &&
           curve_level(line, count - AT_ONCE_LAST_CELLS, count) > threshold;
}

/* As with a learning rate that is far too high from the start. */
static bool has_risen_at_once(const curve *line, setback *found) {
    const curve *finest = line->head ? line->head : line;
    size_t onset = 1, count = line->cells.count;
    if (count <= AT_ONCE_MIN_HELD || finest->cells.count <= AT_ONCE_MIN_HELD)
        return false;

    const cell *cells = finest->cells.items;
    double start = cells[0].value, threshold = AT_ONCE_FACTOR * start;
    while (onset < AT_ONCE_MAX_ONSET && !(cells[onset].value > threshold))
        onset++;
    if (!(start >= AT_ONCE_MIN_START) || onset == AT_ONCE_MAX_ONSET ||
        finest->cells.count - onset < AT_ONCE_MIN_HELD || !stays_above(finest, onset, threshold) ||
        !stays_above(line, onset, threshold))
        return false;

    *found = (setback){.best = start,
                       .now = curve_level(line, count - AT_ONCE_LAST_CELLS, count),
                       .onset = line->head ? 1 : onset,
                       .threshold = threshold,
                       .first_bad = &cells[onset]};
    return true;
}

static bool has_blown_up(trial *judged, trial_series *loss, setback *found) {
    const curve *line = trial_curve(judged, loss);
    if (!setback_find(line, needed_rise, found) || may_come_back(line, found))
        return has_risen_at_once(line, found) &&
               !is_still_good(judged, judged->score, cell_moment(found->first_bad));

    /* A measure that was taken as the loss began to rise says nothing yet. */
    moment since = cell_moment(&line->cells.items[(found->onset + line->cells.count) / 2]);
    return !is_still_good(judged, judged->score, since) &&
           !is_still_good(judged, judged->held_out_loss, since) &&
           (is_hopeless(found) || !has_only_auxiliary_risen(judged, loss, since));
}

trial_series *blowup_find(trial *judged, setback *found) {
    trial_series *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < judged->progress_count; i++) {
        setback own;
        if (!has_blown_up(judged, judged->progress[i], &own))
            continue;

        if (!first || is_hopeless(&own)) {
            first = judged->progress[i];
            *found = own;
        }
        if (is_hopeless(&own))
            return first;
        count++;
    }
    return 2 * count > judged->progress_count ? first : NULL;
}

void rule_blowup(trial *judged, finding_list *findings) {
    setback found;
    trial_series *loss = blowup_find(judged, &found);
    if (!loss)
        return;

    const curve *line = trial_curve(judged, loss);
    finding *added = trial_add_finding(
        findings, loss, setback_moment(judged, loss, &found),
        must_format("rose from %.4g to %.4g, and has stayed there", found.best, found.now));
    added->is_error = added->has_value = added->has_previous = true;
    added->value = number_from_double(found.now);
    added->previous = number_from_double(found.best);
    added->ending = streak_of(line, found.onset);
}
