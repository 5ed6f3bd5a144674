/* After a fair start, neither a loss nor the main score has improved. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "health/rules.h"

enum {
    MIN_POINTS = 10,
    MIN_STEPS = 100,        /* unless they are epochs */
    MIN_REWARD_POINTS = 30, /* a reward may be flat for long before it rises */
};

/* An improvement must be this many standard errors, and this share of the level at the start. */
static const double ERRORS = 3.5, LOSS_SHARE = 0.02, HELD_OUT_SHARE = 0.01, SCORE_SHARE = 0.03;

/* A network that only settles at chance falls by less than this within its first points. */
static const double AT_ONCE_SHARE = 0.1;

/* Beside a flat loss, a share of right answers must gain this much to be more than chance. */
static const double MIN_GAIN_OF_A_SHARE = 0.06;

/* If noise could hide an improvement by this share, nothing can be said. */
static const double MAX_HIDDEN_SHARE = 0.3;

/* A median's standard error, in those of a mean. */
static const double MEDIAN_ERROR = 1.25;

typedef struct {
    double first, last; /* levels */
    double error;       /* of their difference */
    bool fell_at_once;  /* within its first points, which a median hides */
} change;

static change change_of(const curve *line) {
    size_t count = line->cells.count, head = curve_twentieth(line, count < MIN_POINTS ? 1 : 3);
    size_t tail = (count + 2) / 3;
    double noise = curve_noise(line, 0, count);
    change made = {curve_level(line, 0, head), curve_level(line, count - tail, count),
                   MEDIAN_ERROR * noise * sqrt(1.0 / (double)head + 1.0 / (double)tail), false};

    double point_noise = noise * sqrt((double)line->cells.items[0].points);
    double early_fall = line->start - made.last;
    made.fell_at_once =
        early_fall > ERRORS * point_noise && early_fall > AT_ONCE_SHARE * fabs(line->start);
    return made;
}

static bool has_improved(trial *judged, trial_series *each, bool is_beside_loss) {
    const curve *line = each ? trial_curve(judged, each) : NULL;
    if (!line || line->cells.count < 2)
        return false;

    change moved = change_of(line);
    double gain = moved.first - moved.last, size = fabs(moved.first);
    double least = size * (is_training_loss(each)            ? LOSS_SHARE
                           : each->meaning.role == ROLE_LOSS ? HELD_OUT_SHARE
                                                             : SCORE_SHARE);
    if (is_beside_loss && each->meaning.better == BETTER_HIGHER && size <= 1)
        return gain > MIN_GAIN_OF_A_SHARE;
    return moved.fell_at_once ||
           (gain > least && (gain > ERRORS * moved.error || line->cells.count < MIN_POINTS));
}

static bool is_warming_up(trial *judged) {
    const curve *rate = judged->rate ? trial_curve(judged, judged->rate) : NULL;
    size_t count = rate ? rate->cells.count : 0;

    return count > 2 && rate->cells.items[count - 1].value > rate->cells.items[count - 2].value &&
           rate->cells.items[count - 2].value > rate->cells.items[count / 2 - 1].value;
}

/* A log that begins late is of a resume, which may have had nothing left to learn. */
static bool had_fair_start(const trial *judged, const trial_series *each, const curve *line) {
    if (line->points < (judged->is_game ? MIN_REWARD_POINTS : MIN_POINTS))
        return false;

    double first = (double)line->cells.items[0].first_step;
    double last = (double)line->cells.items[line->cells.count - 1].last_step;
    bool counts_epochs = text_find_ignoring_case(each->view->tag->text, "epoch") != NULL;
    return first <= last / 4 && (last - first >= MIN_STEPS || counts_epochs);
}

void rule_not_learning(trial *judged, finding_list *findings) {
    bool has_reward = judged->score && judged->score->meaning.is_game;
    trial_series *lead = judged->progress_count ? judged->loss : has_reward ? judged->score : NULL;
    const curve *line = lead ? trial_curve(judged, lead) : NULL;
    if (!line || !had_fair_start(judged, lead, line) || has_improved(judged, lead, false))
        return;

    for (size_t i = 1; i < judged->progress_count; i++) {
        if (has_improved(judged, judged->progress[i], false))
            return;
    }
    if (judged->progress_count && (has_improved(judged, judged->held_out_loss, false) ||
                                   has_improved(judged, judged->score, true)))
        return;

    /* A curve that gained and lost again is another rule's business. */
    change moved = change_of(line);
    double best = curve_lowest(line, line->cells.count, 4 * curve_twentieth(line, 1)).level;
    if (fmax(moved.first - best, 0) + 2 * moved.error > MAX_HIDDEN_SHARE * fabs(moved.first) ||
        is_warming_up(judged))
        return;

    const cell *last = &line->cells.items[line->cells.count - 1];
    trial_add_finding(
        findings, lead, (moment){last->last_step, last->last_time},
        must_format("has not improved in %" PRIu64 " steps: %.4g at first, and %.4g now",
                    (uint64_t)last->last_step - (uint64_t)line->cells.items[0].first_step,
                    trial_unflip(lead, moved.first), trial_unflip(lead, moved.last)));
}
