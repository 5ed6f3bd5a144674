#include "health/trial.h"

#include "base/memory.h"

/* A series with fewer points, such as a final summary, stands for nothing. */
enum { MIN_POINTS = 2 };

enum { MAX_REMEMBERED_TAGS = 4096 };

typedef struct {
    label *tag;
    tag_meaning meaning;
} remembered_meaning;

health_scratch health_scratch_new(void) {
    return (health_scratch){.walk = scan_new()};
}

void health_scratch_free(health_scratch *scratch) {
    size_t position = 0;

    for (remembered_meaning *each; (each = map_next(&scratch->meanings, &position)); free(each))
        label_release(each->tag);
    map_free(&scratch->meanings);
    free(scratch->walk);
}

static tag_meaning meaning_of(const series_view *view, const health_options *options, map *known) {
    bool is_scalar = view->kind == KIND_SCALAR;
    remembered_meaning *found = is_scalar ? map_get(known, span_of(view->tag->text)) : NULL;
    if (found)
        return found->meaning;

    tag_meaning meaning = role_of(&options->roles, view->tag->text, view->kind);
    if (is_scalar && known->count < MAX_REMEMBERED_TAGS) {
        found = must_alloc(sizeof *found);
        *found = (remembered_meaning){label_retain(view->tag), meaning};
        map_put(known, span_of(found->tag->text), found);
    }
    return meaning;
}

/* When the trial's newest resume in a folder of its own began, or 0. */
static double last_resume_time(const run_view_list *runs) {
    double time = 0;

    for (size_t i = 0; i < runs->count; i++)
        time = runs->items[i].is_resume ? fmax(time, runs->items[i].times.first) : time;
    return time;
}

/* A job that goes on writing has not been left behind. */
bool trial_is_outdated(const trial *judged, size_t run_index) {
    const run_view *owner = &judged->runs->items[run_index];

    return !owner->split && owner->times.first < judged->resumed_at &&
           owner->times.last < judged->resumed_at + CLOCK_TOLERANCE_S;
}

static void add_series(trial *judged, size_t run_index, const health_options *options,
                       map *meanings) {
    point_filter all = filter_all();
    const run_view *owner = &judged->runs->items[run_index];
    bool outdated = trial_is_outdated(judged, run_index);

    for (size_t i = 0; i < owner->series.count; i++) {
        const series_view *view = &owner->series.items[i];
        if (globs_match(&options->ignored, view->tag->text))
            continue;

        trial_series *added = list_add(&judged->series);
        *added = (trial_series){.view = view,
                                .run_index = run_index,
                                .meaning = meaning_of(view, options, meanings),
                                .figures = scan_summarize(judged->walk, view, &all),
                                .is_outdated = outdated};
        if (owner->split && (!added->meaning.split || owner->is_of_scalars))
            added->meaning.split = owner->split;
        judged->is_game |= added->meaning.is_game;
    }
}

bool is_training_loss(const trial_series *each) {
    return each->meaning.role == ROLE_LOSS && !split_is_held_out(each->meaning.split);
}

bool trial_has_series(const trial *judged, bool (*is_wanted)(const trial_series *)) {
    for (size_t i = 0; i < judged->series.count; i++) {
        if (is_wanted(&judged->series.items[i]))
            return true;
    }
    return false;
}

static bool can_stand_for_trial(const trial_series *each) {
    return each->view->kind == KIND_SCALAR && !each->is_outdated &&
           each->figures.count >= MIN_POINTS;
}

/* These say how well a series fits a place, or 0 if it does not. */

static int fit_as_loss(const trial_series *each) {
    return is_training_loss(each) ? PART_AUXILIARY + 1 - (int)each->meaning.part : 0;
}

static int fit_as_held_out_loss(const trial_series *each) {
    if (each->meaning.role != ROLE_LOSS || is_training_loss(each))
        return 0;
    return 2 * (PART_AUXILIARY - (int)each->meaning.part) -
           (each->meaning.split == SPLIT_TEST && each->meaning.part != PART_AUXILIARY);
}

/* A reward is the aim itself. Otherwise what is held out says more than what is trained on. */
static int fit_as_score(const trial_series *each) {
    if (each->meaning.role != ROLE_SCORE || each->meaning.part == PART_AUXILIARY)
        return 0;
    return each->meaning.is_game ? 3 : 1 + split_is_held_out(each->meaning.split);
}

static int fit_as_rate(const trial_series *each) {
    return each->meaning.role == ROLE_LEARNING_RATE;
}

static int fit_as_gradient(const trial_series *each) {
    return each->meaning.role == ROLE_GRADIENT;
}

/* Of equal fits, the one with the most points, and then the shortest name. */
static bool is_preferred(const trial_series *a, const trial_series *b) {
    if (a->figures.count != b->figures.count)
        return a->figures.count > b->figures.count;
    return strlen(a->view->tag->text) < strlen(b->view->tag->text);
}

static trial_series *choose(const trial *judged, int (*fit)(const trial_series *)) {
    trial_series *best = NULL;
    int best_fit = 0;

    for (size_t i = 0; i < judged->series.count; i++) {
        trial_series *each = &judged->series.items[i];
        int own = can_stand_for_trial(each) ? fit(each) : 0;
        if (own > best_fit || (own && own == best_fit && is_preferred(each, best))) {
            best = each;
            best_fit = own;
        }
    }
    return best;
}

static trial_series *choose_longest(const trial *judged) {
    trial_series *longest = NULL;

    for (size_t i = 0; i < judged->series.count; i++) {
        trial_series *each = &judged->series.items[i];
        if (each->view->kind == KIND_SCALAR && each->meaning.role != ROLE_SYSTEM &&
            !each->is_outdated && (!longest || each->figures.count > longest->figures.count))
            longest = each;
    }
    return longest;
}

static void choose_progress(trial *judged) {
    if (!judged->loss || judged->is_game || judged->loss->meaning.part == PART_AUXILIARY)
        return;

    judged->progress[judged->progress_count++] = judged->loss;
    for (size_t i = 0; judged->loss->meaning.part == PART_TERM && i < judged->series.count; i++) {
        trial_series *each = &judged->series.items[i];
        if (each != judged->loss && can_stand_for_trial(each) && is_training_loss(each) &&
            each->meaning.part == PART_TERM && judged->progress_count < MAX_LOSS_TERMS)
            judged->progress[judged->progress_count++] = each;
    }
}

/* For the curves alone: a NaN in such a score is still no broken loss. */
static int fit_as_objective(const trial_series *each) {
    return each->meaning.may_be_loss && !split_is_held_out(each->meaning.split);
}

static int fit_as_held_out_objective(const trial_series *each) {
    return each->meaning.may_be_loss && split_is_held_out(each->meaning.split);
}

trial trial_open(const run_view_list *runs, const bool *is_active, const health_options *options,
                 health_scratch *scratch) {
    trial judged = {.runs = runs,
                    .is_active = is_active,
                    .ignored = &options->ignored,
                    .walk = scratch->walk,
                    .resumed_at = last_resume_time(runs)};

    for (size_t i = 0; i < runs->count; i++)
        add_series(&judged, i, options, &scratch->meanings);
    judged.loss = choose(&judged, fit_as_loss);
    judged.held_out_loss = choose(&judged, fit_as_held_out_loss);
    if (!judged.loss && !judged.held_out_loss) {
        judged.loss = choose(&judged, fit_as_objective);
        judged.held_out_loss = choose(&judged, fit_as_held_out_objective);
    }
    judged.score = choose(&judged, fit_as_score);
    judged.rate = choose(&judged, fit_as_rate);
    judged.gradient = choose(&judged, fit_as_gradient);
    judged.longest = choose_longest(&judged);
    choose_progress(&judged);
    return judged;
}

void trial_close(trial *judged) {
    for (size_t i = 0; i < judged->series.count; i++)
        curve_free(&judged->series.items[i].line);
    layers_free(&judged->layers);
    list_free(&judged->series);
}

static int compare_run_starts(const void *left, const void *right) {
    return COMPARE((*(const series_view *const *)left)->run_start,
                   (*(const series_view *const *)right)->run_start);
}

const curve *trial_curve(trial *judged, trial_series *each) {
    LIST(const series_view *) views = {0};
    if (each->has_curve)
        return &each->line;

    bool is_resume = judged->runs->items[each->run_index].is_resume;
    for (size_t i = 0; is_resume && i < judged->series.count; i++) {
        const trial_series *other = &judged->series.items[i];
        if (other->is_outdated && other != each && other->view->kind == KIND_SCALAR &&
            strcmp(other->view->tag->text, each->view->tag->text) == 0)
            *list_add(&views) = other->view;
    }
    list_sort(&views, compare_run_starts);
    *list_add(&views) = each->view;

    each->line = curve_make(judged->walk, views.items, views.count);
    each->has_curve = true;
    if (trial_unflip(each, 1) < 0)
        curve_flip(&each->line);
    list_free(&views);
    return &each->line;
}

const layer_series_list *trial_layers(trial *judged) {
    if (!judged->has_layers)
        judged->layers = layers_find(judged->walk, judged->series.items, judged->series.count);
    judged->has_layers = true;
    return &judged->layers;
}

finding *trial_add_finding(finding_list *findings, const trial_series *about, moment at,
                           char *message) {
    finding *added = list_add(findings);

    *added = (finding){.tag = label_retain(about->view->tag),
                       .role = about->meaning.role,
                       .is_training_loss = is_training_loss(about),
                       .step = at.step,
                       .time = at.time,
                       .message = message,
                       .brief_size = strlen(message),
                       .run_index = about->run_index,
                       .about = about};
    return added;
}
