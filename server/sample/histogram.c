#include "sample/histogram.h"

#include <stdlib.h>

#include "base/reals.h"

bool histogram_allocate(histogram *built, size_t bins, double min, double max) {
    double *edges = calloc(3 * bins + 1, sizeof *edges);

    *built = (histogram){.min = min, .max = max, .lowest_limit = min, .highest_limit = max};
    if (!edges)
        return false;
    built->bins = bins;
    built->edges = edges;
    built->right_edges = edges + 1;
    built->counts = edges + bins + 1;
    return true;
}

void histogram_part_right_edges(histogram *built) {
    built->right_edges = built->counts + built->bins;
}

void histogram_set_equal_edges(histogram *built, double low, double high) {
    for (size_t i = 0; i <= built->bins; i++)
        built->edges[i] = bin_edge(low, high, built->bins, i);
}

static void use_limits_for_lost_edges(histogram *built) {
    if (!isfinite(built->edges[0]))
        built->edges[0] = built->lowest_limit;
    if (!isfinite(built->edges[built->bins]))
        built->edges[built->bins] = built->highest_limit;
}

void histogram_widen_range(histogram *built, double *low, double *high) {
    use_limits_for_lost_edges(built);
    for (size_t i = 0; built->bins && i <= built->bins; i++) {
        if (isfinite(built->edges[i])) {
            *low = fmin(*low, built->edges[i]);
            *high = fmax(*high, built->edges[i]);
        }
    }
}

/* Adds `count` values that lie evenly between `left` and `right`. */
static void spread(histogram *into, double left, double right, double count) {
    double low = into->edges[0], high = into->edges[into->bins];

    /* Without two finite edges there is no interval, so use the one place that is known. */
    if (!isfinite(left))
        left = isnan(right) ? low : right;
    if (!isfinite(right) || right < left)
        right = left;

    size_t last = bin_index(low, high, into->bins, right);
    double half_width = right / 2 - left / 2, placed = 0;
    for (size_t bin = bin_index(low, high, into->bins, left); bin < last && half_width > 0; bin++) {
        double so_far = count * ((into->edges[bin + 1] / 2 - left / 2) / half_width);
        into->counts[bin] += so_far - placed;
        placed = so_far;
    }
    into->counts[last] += count - placed;
}

bool histogram_rebin(histogram *changed, double low, double high, size_t bins) {
    histogram old = *changed;
    if (!histogram_allocate(changed, bins, old.min, old.max)) {
        histogram_free(&old);
        return false;
    }

    changed->has_no_range = old.has_no_range;
    use_limits_for_lost_edges(&old);
    histogram_set_equal_edges(changed, low, high);
    for (size_t i = 0; i < old.bins; i++) {
        if (old.counts[i] != 0)
            spread(changed, old.edges[i], old.edges[i + 1], old.counts[i]);
    }
    histogram_free(&old);
    return true;
}

void histogram_free(histogram *built) {
    free(built->edges);
    *built = (histogram){0};
}
