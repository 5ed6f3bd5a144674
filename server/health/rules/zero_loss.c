/* A loss that fell to exactly 0 at once. Hugging Face's Trainer logs a NaN loss that way. */
#include "base/memory.h"
#include "health/rules.h"

enum { MIN_ZEROS = 2, CELLS_BEFORE = 3 };

/* A loss that was already below this share of its start has only been rounded to 0. */
static const double NEARLY_ZERO = 0.02;

void rule_zero_loss(trial *judged, finding_list *findings) {
    if (judged->progress_count != 1)
        return;

    const curve *line = trial_curve(judged, judged->loss);
    const cell *cells = line->cells.items;
    size_t count = line->cells.count, first = count;
    while (first && cells[first - 1].value == 0 && cells[first - 1].high == 0)
        first--;
    if (curve_points(line, first, count) < MIN_ZEROS)
        return;

    double before =
        first ? curve_level(line, first > CELLS_BEFORE ? first - CELLS_BEFORE : 0, first) : 0;
    if (first && !(fabs(before) > NEARLY_ZERO * fabs(line->start)))
        return;

    trial_add_finding(
        findings, judged->loss, cell_moment(&cells[first]),
        first ? must_format("fell from %.4g to exactly 0 at once, and has stayed there", before)
              : must_strdup("has been exactly 0 from the start"));
}
