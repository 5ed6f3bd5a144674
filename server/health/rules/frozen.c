/* Some weights never change, while others do. */
#include <inttypes.h>

#include "base/memory.h"
#include "health/rules.h"

enum { MIN_POINTS = 3 };

static bool is_same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool has_moved(const layer_series *each) {
    const tally *first = &each->first.figures;

    for (size_t i = 0; i < each->recent_count; i++) {
        const tally *later = &each->recent[i].figures;
        if (!is_same(first->min, later->min) || !is_same(first->max, later->max) ||
            !is_same(first->mean, later->mean) || !is_same(first->spread, later->spread))
            return true;
    }
    return false;
}

static bool is_judged(const layer_series *each) {
    return each->part == LAYER_WEIGHTS && each->recent_count >= MIN_POINTS &&
           !each->series->is_outdated && each->recent[0].at.step > each->first.at.step &&
           !isnan(each->first.figures.min);
}

static bool holds_weights(const trial_series *each) {
    layer_part part;
    return layer_part_of(each, &part) && part == LAYER_WEIGHTS;
}

void rule_frozen(trial *judged, finding_list *findings) {
    if (!trial_has_series(judged, holds_weights))
        return;

    const layer_series_list *layers = trial_layers(judged);
    const layer_series *first = NULL;
    size_t frozen = 0, moving = 0;

    for (size_t i = 0; i < layers->count; i++) {
        const layer_series *each = &layers->items[i];
        if (!is_judged(each))
            continue;

        /* A bias before a normalisation gets no gradient, and rightly stays as it is. */
        bool is_frozen = !has_moved(each);
        first = is_frozen && !each->is_bias && !first ? each : first;
        frozen += is_frozen;
        moving += !is_frozen;
    }
    if (!first || !moving)
        return;

    trial_add_finding(findings, first->series, (moment){first->first.at.step, first->first.at.time},
                      must_format("has not changed from here to step %" PRId64
                                  "; %zu of %zu weight tensors %s frozen",
                                  first->recent[0].at.step, frozen, frozen + moving,
                                  frozen == 1 ? "is" : "are"));
}
