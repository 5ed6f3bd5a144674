/* What the rules are shown: the runs of one training, with their series sorted by what they mean.
 */
#ifndef HEALTH_TRIAL_H
#define HEALTH_TRIAL_H

#include "base/map.h"
#include "health/curve.h"
#include "health/finding.h"
#include "health/layers.h"

typedef struct {
    double quiet_after_s; /* 0 to choose by the run's own pauses */
    string_list ignored;  /* patterns for tags to leave out */
    role_overrides roles;
    int64_t total_steps; /* 0 to go by the logs */
} health_options;

typedef struct trial_series {
    const series_view *view;
    size_t run_index;
    tag_meaning meaning; /* with its folder's split, if the tag names none */
    summary figures;     /* of its points that count */
    bool is_outdated;    /* a later run of the trial has resumed this one's */

    bool has_curve;
    curve line; /* see trial_curve */
} trial_series;

enum { MAX_LOSS_TERMS = 5 };

typedef struct {
    const run_view_list *runs;
    const bool *is_active;      /* for each of them */
    LIST(trial_series) series;  /* less the ignored */
    const string_list *ignored; /* patterns for tags */
    scan *walk;                 /* scratch */
    double resumed_at;          /* in a new folder; 0 if it never was */

    /* The scalars that stand for the whole trial. Each may be NULL. */
    trial_series *loss, *held_out_loss, *score, *rate, *gradient;
    trial_series *longest; /* but for the machine's */

    /* The training losses that should fall: the total, or else its terms. There are none in
     * reinforcement learning and GANs.
     */
    trial_series *progress[MAX_LOSS_TERMS];
    size_t progress_count;
    bool is_game;

    bool has_layers;
    layer_series_list layers; /* see trial_layers */

    const struct shortlist *earlier; /* that the runs are narrowed to, or NULL */
    unsigned applied;                /* the rules that have been, as FINDING_BITs */
} trial;

/* Memory that serves one trial after another. A sweep's runs share their tags, and so the guesses.
 */
typedef struct {
    scan *walk;
    map meanings; /* of scalars, by tag */
} health_scratch;

health_scratch health_scratch_new(void);
void health_scratch_free(health_scratch *scratch);

/* Borrows all that it is given. */
trial trial_open(const run_view_list *runs, const bool *is_active, const health_options *options,
                 health_scratch *scratch);
void trial_close(trial *judged);

/* Whether a later run of the trial has resumed this one. */
bool trial_is_outdated(const trial *judged, size_t run_index);

bool is_training_loss(const trial_series *each);
bool trial_has_series(const trial *judged, bool (*is_wanted)(const trial_series *));

/* A scalar's curve, through the runs that its own has resumed. A score that should rise is flipped,
 * so lower is better in every curve. It is made once, and lasts as long as the trial.
 */
const curve *trial_curve(trial *judged, trial_series *each);

/* Like a curve, these are found once. */
const layer_series_list *trial_layers(trial *judged);

/* Undoes a curve's flip. */
static inline double trial_unflip(const trial_series *each, double value) {
    return each->meaning.role == ROLE_SCORE && each->meaning.better == BETTER_HIGHER ? -value
                                                                                     : value;
}

/* Adds a finding about a series, and returns it. Takes over the message. */
finding *trial_add_finding(finding_list *findings, const trial_series *about, moment at,
                           char *message);

static inline moment cell_moment(const cell *of) {
    return (moment){of->first_step, of->first_time};
}

#endif
