/* Gradients shrink by orders of magnitude from the output toward the input. */
#include "base/memory.h"
#include "health/rules.h"

enum { MIN_LAYERS = 3, FACTOR = 1000 };

/* One layer may rightly be far from the others. So this share of them must be below the next. */
static const double SHRINKING_SHARE = 0.75;

/* The median of its last points, or NaN. */
static double recent_size(const layer_series *each) {
    double sizes[LAYER_RECENT];

    for (size_t i = 0; i < each->recent_count; i++) {
        sizes[i] = layer_size(each, &each->recent[i]);
        if (!(sizes[i] > 0))
            return NAN;
    }
    return median(sizes, each->recent_count);
}

/* Returns whether there are layers enough to judge by this part. */
static bool judge_part(const layer_series_list *layers, layer_part part, finding_list *findings) {
    const layer_series *smallest = NULL, *last = NULL;
    double least = INFINITY, previous = NAN;
    size_t count = 0, shrinking = 0;

    for (size_t i = 0; i < layers->count; i++) {
        const layer_series *each = &layers->items[i];
        double size = each->part == part && !each->is_bias && !each->series->is_outdated
                          ? recent_size(each)
                          : NAN;
        if (isnan(size) || (last && last->series->run_index != each->series->run_index))
            continue;

        shrinking += size > previous;
        smallest = size < least ? each : smallest;
        least = fmin(least, size);
        previous = size;
        last = each;
        count++;
    }

    if (count >= MIN_LAYERS && smallest && previous > FACTOR * least &&
        (double)shrinking >= SHRINKING_SHARE * (double)(count - 1))
        trial_add_finding(findings, smallest->series,
                          (moment){smallest->recent[0].at.step, smallest->recent[0].at.time},
                          must_format("has the smallest gradients: they shrink toward the input, "
                                      "from %.2g in layer %s to %.2g in layer %s",
                                      previous, last->layer, least, smallest->layer));
    return count >= MIN_LAYERS;
}

/* Spares a sweep the search for layers, if no two norms have ever been far enough apart. */
static bool may_vanish(const trial *judged) {
    double least = INFINITY, greatest = 0;

    for (size_t i = 0; i < judged->series.count; i++) {
        const trial_series *each = &judged->series.items[i];
        layer_part part;
        if (each->meaning.role != ROLE_GRADIENT || !layer_part_of(each, &part))
            continue;
        if (part == LAYER_GRADIENTS)
            return true;

        least = fmin(least, number_to_double(each->figures.min.value));
        greatest = fmax(greatest, number_to_double(each->figures.max.value));
    }
    return greatest > FACTOR * least;
}

void rule_vanishing(trial *judged, finding_list *findings) {
    if (may_vanish(judged) && !judge_part(trial_layers(judged), LAYER_GRADIENTS, findings))
        judge_part(trial_layers(judged), LAYER_GRAD_NORM, findings);
}
