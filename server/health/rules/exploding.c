/* Spots a scalar that has shot up, which is how most divergences begin. */
#include "base/memory.h"
#include "health/rules.h"
#include "query/backscan.h"

enum { MIN_HISTORY = 10, MAX_HISTORY = 100, FACTOR = 100 };

static bool next_finite(backscan *walk, located_point *found) {
    while (backscan_next(walk, found)) {
        if (!point_is_nonfinite(&found->at))
            return true;
        backscan_skip_nonfinite(walk, 1);
    }
    return false;
}

static double magnitude(const located_point *of) {
    return fabs(number_to_double(point_value(&of->at)));
}

static const extreme *farthest_of(const summary *figures) {
    double low = number_to_double(figures->min.value), high = number_to_double(figures->max.value);
    return fabs(low) > fabs(high) ? &figures->min : &figures->max;
}

/* Told without opening a chunk, since it is false of nearly every series. */
static bool may_end_farthest(const trial_series *each) {
    const segment_view *only = each->view->segments;

    return each->view->segment_count > 1 || each->figures.nonfinite || only->stands.is_cut ||
           only->last_step == farthest_of(&each->figures)->step;
}

static bool is_unprecedented(const trial_series *of, const point *last) {
    const extreme *farthest = farthest_of(&of->figures);
    return farthest->step == last->step && farthest->value.bits == last->bits;
}

static void judge_series(const trial_series *about, finding_list *findings) {
    point_filter all = filter_all();
    located_point last = {0}, each;
    double history[MAX_HISTORY];
    size_t count = 0;
    number previous = {0};
    backscan walk;

    backscan_start(&walk, about->view, &all);
    bool is_record = next_finite(&walk, &last) && is_unprecedented(about, &last.at);
    while (is_record && count < MAX_HISTORY && next_finite(&walk, &each)) {
        previous = count ? previous : point_value(&each.at);
        history[count++] = magnitude(&each);
    }
    backscan_free(&walk);

    double usual = count < MIN_HISTORY ? 0 : median(history, count);
    if (usual == 0 || !(magnitude(&last) > FACTOR * usual))
        return;

    finding *found = trial_add_finding(findings, about, (moment){last.at.step, last.at.time},
                                       must_format("exploding: %.4g (usually %.4g)",
                                                   number_to_double(point_value(&last.at)), usual));
    found->has_value = found->has_previous = true;
    found->value = point_value(&last.at);
    found->previous = previous;
    found->file = label_retain(about->view->segments[last.segment_index].path);
}

static bool can_explode(const trial_series *each) {
    tag_role role = each->meaning.role;

    return each->view->kind == KIND_SCALAR && !each->is_outdated &&
           (role == ROLE_LOSS || role == ROLE_GRADIENT || role == ROLE_WEIGHT ||
            role == ROLE_ACTIVATION);
}

static bool has_blown_up(const trial_series *each, const finding_list *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].kind == FINDING_BLOWUP && findings->items[i].about == each)
            return true;
    }
    return false;
}

void rule_exploding(trial *judged, finding_list *findings) {
    for (size_t i = 0; i < judged->series.count; i++) {
        const trial_series *each = &judged->series.items[i];
        if (can_explode(each) && may_end_farthest(each) &&
            !(is_training_loss(each) && has_blown_up(each, findings)))
            judge_series(each, findings);
    }
}
