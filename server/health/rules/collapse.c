/* A reward or a score that has lost most of its gain, and has stayed there. */
#include "base/memory.h"
#include "health/rules.h"
#include "health/setback.h"

/* It must lose this share of its gain, and this much beside its best level itself. */
static const double LOST_SHARE = 0.6, SIZE_SHARE = 0.3;

/* A share of right answers that never rose by this much has only wandered around chance. */
static const double MIN_GAIN_OF_A_SHARE = 0.15;

static double needed_fall(const curve *line, const setback *so_far) {
    bool is_share = so_far->best >= -1 && line->start <= 0;

    if (is_share && so_far->gain < MIN_GAIN_OF_A_SHARE && line->start > -0.5)
        return INFINITY;
    return fmax(LOST_SHARE * so_far->gain, SIZE_SHARE * fabs(so_far->best));
}

void rule_collapse(trial *judged, finding_list *findings) {
    trial_series *score = judged->score;
    setback found;

    /* An error that rises on held-out data is overfitting. */
    if (!score || score->meaning.better != BETTER_HIGHER)
        return;

    const curve *line = trial_curve(judged, score);
    if (setback_find(line, needed_fall, &found))
        trial_add_finding(findings, score, setback_moment(judged, score, &found),
                          must_format("fell from %.4g to %.4g, and has stayed there",
                                      trial_unflip(score, found.best),
                                      trial_unflip(score, found.now)));
}
