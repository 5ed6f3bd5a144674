#include "health/evidence.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "health/machine_evidence.h"
#include "health/onset.h"
#include "health/rules/blowup.h"
#include "query/backscan.h"

enum {
    HISTORY = 120,    /* points of a series before the moment, by which to tell what is usual */
    JUST_BEFORE = 30, /* the last of them */
    MIN_USUAL = 4,
};

/* A learning rate jumps by this factor in one point, and a gradient leaves its usual size by that.
 */
static const double RATE_JUMP = 3, GRADIENT_RISE = 5;

/* Two series count steps alike if they end this near each other. */
static const double LIKE_STEPS = 0.25;

/* The last points of a series up to a moment, oldest first. */
typedef struct {
    point_filter filter;
    bool counts_alike;
    point points[HISTORY];
    double values[HISTORY];
    size_t count;
    size_t just_before; /* where those begin */
} history;

static double last_step_of(const trial_series *each) {
    return (double)each->figures.high_step;
}

/* Steps are exact, as values of one step are logged in any order. But one tag may count epochs. */
static void look_back(history *made, const trial_series *of, const trial_series *about, moment at) {
    double own = last_step_of(of), other = last_step_of(about);
    located_point each;
    backscan walk;

    made->filter = filter_all();
    made->counts_alike =
        fabs(own - other) <= LIKE_STEPS * fmax(own, other) || !time_is_known(at.time);
    if (made->counts_alike)
        made->filter.max_step = at.step;
    else
        made->filter.max_time = at.time;

    size_t first = HISTORY;
    backscan_start(&walk, of->view, &made->filter);
    while (first && backscan_next(&walk, &each))
        made->points[--first] = each.at;
    backscan_free(&walk);

    made->count = HISTORY - first;
    memmove(made->points, made->points + first, made->count * sizeof(point));
    for (size_t i = 0; i < made->count; i++)
        made->values[i] = number_to_double(point_value(&made->points[i]));
    made->just_before =
        made->count - (made->count / 4 < JUST_BEFORE ? (made->count + 3) / 4 : JUST_BEFORE);
}

void evidence_add(const trial *judged, finding *found, const trial_series *of, moment at,
                  char *message) {
    size_t run_index = of ? of->run_index : found->run_index;

    *list_add(&found->before) =
        (evidence){label_retain(judged->runs->items[run_index].name),
                   of ? label_retain(of->view->tag) : NULL, at.step, at.time, message};
}

static moment moment_of(const point *at) {
    return (moment){at->step, at->time};
}

/* The index of the point to which it jumped just before, or 0. */
static size_t find_jump(const history *rate) {
    for (size_t i = rate->just_before > 2 ? rate->just_before : 2; i < rate->count; i++) {
        if (rate->values[i - 1] >= 0 && rate->values[i] > RATE_JUMP * rate->values[i - 1])
            return i;
    }
    return 0;
}

/* The greatest value before a point of the history. */
static double highest_before(trial *judged, const trial_series *of, const history *past,
                             size_t index) {
    point_filter filter = past->filter;

    filter.max_step = past->points[index - 1].step;
    return number_to_double(scan_summarize(judged->walk, of->view, &filter).max.value);
}

bool evidence_rate_restarted(trial *judged, const trial_series *about, moment at) {
    const double rounding = 1.01;
    history rate;
    if (!judged->rate)
        return false;

    look_back(&rate, judged->rate, about, at);
    size_t jump = find_jump(&rate);
    return jump &&
           rate.values[jump] <= rounding * highest_before(judged, judged->rate, &rate, jump);
}

/* In a long run the loss may take many points to answer. So this looks at the twentieth of the run
 * before the history's end, and moves that end to a jump there.
 */
static void look_further_back(trial *judged, history *rate) {
    const curve *line = trial_curve(judged, judged->rate);
    const cell *cells = line->cells.items;
    int64_t last_step = rate->points[rate->count - 1].step;
    size_t end = line->cells.count, width = curve_twentieth(line, 1);

    while (end && cells[end - 1].first_step > last_step)
        end--;
    for (size_t i = end > 2 * width ? end - width : end; i < end; i++) {
        double threshold = RATE_JUMP * cells[i - 1].high;
        moment at = cells[i].high > threshold
                        ? onset_of_jump(judged, judged->rate, &cells[i], threshold)
                        : (moment){INT64_MAX, 0};
        if (at.step > last_step)
            continue;

        history earlier;
        look_back(&earlier, judged->rate, judged->rate, at);
        if (find_jump(&earlier))
            *rate = earlier;
        return;
    }
}

static void look_at_rate(trial *judged, finding *found, moment at) {
    history rate;

    look_back(&rate, judged->rate, found->about, at);
    if (rate.count && !find_jump(&rate))
        look_further_back(judged, &rate);

    size_t jump = find_jump(&rate), last = rate.count - 1;
    if (jump)
        evidence_add(judged, found, judged->rate, moment_of(&rate.points[jump]),
                     must_format("the learning rate jumped from %.3g to %.3g",
                                 rate.values[jump - 1], rate.values[jump]));
    else if (rate.count > 1 &&
             rate.values[last] > highest_before(judged, judged->rate, &rate, last))
        evidence_add(
            judged, found, judged->rate, moment_of(&rate.points[last]),
            must_format("the learning rate was at its highest yet, %.3g", rate.values[last]));
    else
        return;

    if (found->is_error || found->kind == NOTE_SPIKE)
        found->advice = jump ? "You could check the learning rate's schedule at this step."
                             : "You could try a lower peak for the learning rate.";
}

static void look_at_gradient(trial *judged, finding *found, moment at) {
    double earlier[HISTORY], highest = 0;
    size_t count = 0;
    history norm;

    look_back(&norm, judged->gradient, found->about, at);
    for (size_t i = 0; i < norm.just_before; i++) {
        if (isfinite(norm.values[i]))
            highest = fmax(highest, earlier[count++] = norm.values[i]);
    }
    if (count < MIN_USUAL)
        return;

    double usual = median(earlier, count);
    size_t risen = norm.just_before;
    while (risen < norm.count && !(isfinite(norm.values[risen]) &&
                                   norm.values[risen] > fmax(GRADIENT_RISE * usual, highest)))
        risen++;
    if (risen == norm.count)
        return;

    buffer message = {0};
    uint64_t lead = (uint64_t)at.step - (uint64_t)norm.points[risen].step;
    buffer_printf(&message, "the gradient norm rose to %.3g (usually %.3g)", norm.values[risen],
                  usual);
    if (norm.counts_alike && lead)
        buffer_printf(&message, ", %" PRIu64 " step%s before the trouble at step %" PRId64, lead,
                      lead == 1 ? "" : "s", at.step);
    evidence_add(judged, found, judged->gradient, moment_of(&norm.points[risen]),
                 buffer_take(&message));
}

static void look_at_restarts(const trial *judged, finding *found, moment at) {
    const run_view *owner = &judged->runs->items[found->run_index];
    history own;

    look_back(&own, found->about, found->about, at);
    if (!own.count)
        return;

    double since = own.points[own.just_before].time;
    for (size_t i = owner->restarts.count; i-- > 0;) {
        moment restart = owner->restarts.items[i];
        if (restart.time <= at.time && restart.time >= since) {
            evidence_add(judged, found, NULL, restart,
                         must_strdup("the run was restarted from this step"));
            return;
        }
    }
    if (owner->is_resume && own.count <= JUST_BEFORE)
        evidence_add(judged, found, NULL, moment_of(&own.points[0]),
                     must_strdup("the training was resumed in this folder"));
}

static bool is_bad_input(const finding *other) {
    return other->kind == FINDING_NONFINITE && other->role != ROLE_WEIGHT &&
           other->role != ROLE_GRADIENT && text_find_ignoring_case(other->tag->text, "input");
}

static void look_at_input(const trial *judged, finding *found, const finding_list *all) {
    for (size_t i = 0; i < all->count; i++) {
        const finding *other = &all->items[i];
        if (!is_bad_input(other) || other->step != found->step)
            continue;

        evidence_add(judged, found, other->about, (moment){other->step, other->time},
                     must_strdup("the input already held non-finite values"));
        found->advice =
            "You could look for NaN or infinity in this step's batch, and in how it is prepared.";
        return;
    }
}

/* If the loss blew up on its way to NaN, the trouble began there. Returns where it did. */
static moment look_for_blowup(trial *judged, finding *found) {
    moment at = {found->step, found->time};
    setback rise;
    trial_series *loss = blowup_find(judged, &rise);
    if (!loss)
        return at;

    moment began = setback_moment(judged, loss, &rise);
    if (began.time > at.time)
        return at;

    evidence_add(judged, found, loss, began,
                 must_format("the loss blew up, from %.4g to %.4g", rise.best, rise.now));
    found->advice = "You could go back to a checkpoint from before the loss blew up, and try a "
                    "lower learning rate or gradient clipping.";
    return loss == found->about ? began : at;
}

static int compare_evidence(const void *left, const void *right) {
    const evidence *a = left, *b = right;
    int order = COMPARE(time_key(a->time), time_key(b->time));

    return order ? order : strcmp(a->message, b->message);
}

void evidence_gather(trial *judged, finding *found, const finding_list *all) {
    moment at = {found->step, found->time};

    if (found->kind == FINDING_NONFINITE)
        at = look_for_blowup(judged, found);
    look_at_restarts(judged, found, at);

    if (found->kind != NOTE_SLOWDOWN && judged->rate)
        look_at_rate(judged, found, at);
    if (found->kind != NOTE_SLOWDOWN && judged->gradient)
        look_at_gradient(judged, found, at);
    if (found->kind == FINDING_NONFINITE)
        look_at_input(judged, found, all);
    if (found->kind == NOTE_SLOWDOWN)
        machine_evidence_for_slowdown(judged, found);
    list_sort(&found->before, compare_evidence);
}
