/* A layer whose outputs or gradients are all zero. Nothing before it can learn. */
#include "base/memory.h"
#include "health/rules.h"
#include "query/backscan.h"

enum { MIN_POINTS = 2, MAX_TRACED = 1024 };

/* A few stray units may still fire. */
static const double NEARLY_ALL = 0.95;

static bool is_dead_at(const layer_series *each, const located_point *at) {
    return each->part == LAYER_DEAD_UNITS ? layer_size(each, at) >= NEARLY_ALL
                                          : layer_size(each, at) == 0;
}

static bool is_dead(const layer_series *each) {
    for (size_t i = 0; i < each->recent_count; i++) {
        if (!is_dead_at(each, &each->recent[i]))
            return false;
    }
    return each->recent_count >= MIN_POINTS && !each->series->is_outdated;
}

/* Outputs show the dead layer itself, and gradients only that one lies after them. A bias may
 * rightly get no gradient, as before a normalisation.
 */
static int telling(const layer_series *each) {
    switch (each->part) {
    case LAYER_ACTIVATIONS:
        return 4;
    case LAYER_DEAD_UNITS:
        return 3;
    case LAYER_GRADIENTS:
        return each->is_bias ? 0 : 2;
    default:
        return each->part == LAYER_GRAD_NORM;
    }
}

static moment dead_since(const layer_series *each) {
    point_filter all = filter_all();
    located_point at, since = each->recent[0];
    backscan walk;
    int count = 0;

    backscan_start(&walk, each->series->view, &all);
    for (; count < MAX_TRACED && backscan_next(&walk, &at) && is_dead_at(each, &at); count++)
        since = at;
    backscan_free(&walk);

    since = count == MAX_TRACED && is_dead_at(each, &each->first) ? each->first : since;
    return (moment){since.at.step, since.at.time};
}

/* Spares a sweep the search for layers. */
static bool may_be_dead(const trial_series *each) {
    layer_part part;

    if (!layer_part_of(each, &part) || part == LAYER_WEIGHTS || part == LAYER_UPDATE_RATIO)
        return false;
    if (part == LAYER_DEAD_UNITS)
        return number_to_double(each->figures.max.value) >= NEARLY_ALL;
    return part != LAYER_GRAD_NORM || number_to_double(each->figures.min.value) == 0;
}

void rule_dead(trial *judged, finding_list *findings) {
    if (!trial_has_series(judged, may_be_dead))
        return;

    const layer_series_list *layers = trial_layers(judged);
    const layer_series *found = NULL;

    for (size_t i = 0; i < layers->count; i++) {
        const layer_series *each = &layers->items[i];
        if (telling(each) > (found ? telling(found) : 0) && is_dead(each))
            found = each;
    }
    if (!found)
        return;

    bool is_output = found->part == LAYER_ACTIVATIONS || found->part == LAYER_DEAD_UNITS;
    trial_add_finding(findings, found->series, dead_since(found),
                      must_format("is %s from here on: layer %s %s",
                                  found->part == LAYER_DEAD_UNITS ? "95% or more" : "all zero",
                                  found->layer,
                                  is_output ? "passes nothing on" : "gets no gradient"));
}
