/* Spots a scalar that has shot up, which is how most divergences begin. */
#include "health/rules.h"
#include "query/backscan.h"

enum { MIN_HISTORY = 10, MAX_HISTORY = 100, FACTOR = 100 };

static int compare_reals(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_reals);

    /* Between magnitudes, this can neither overflow nor round the smallest down to zero. */
    double low = values[(count - 1) / 2], high = values[count / 2];
    return low + (high - low) / 2;
}

static bool next_finite(backscan *walk, located_point *found) {
    while (backscan_next(walk, found)) {
        if (!point_is_nonfinite(&found->at))
            return true;
    }
    return false;
}

static double magnitude(const located_point *of) {
    return fabs(number_to_double(point_value(&of->at)));
}

/* Returns whether the series' last finite value is far beyond those before it. */
static bool judge_series(const series_view *view, finding *found) {
    point_filter all = filter_all();
    located_point last = {0}, each;
    double history[MAX_HISTORY];
    size_t count = 0, far_below = 0;
    number previous = {0};
    backscan walk;

    /* Once over half of a full history is near the last value, so is the median. */
    backscan_start(&walk, view, &all);
    next_finite(&walk, &last);
    while (count < MAX_HISTORY && count - far_below <= MAX_HISTORY / 2 &&
           next_finite(&walk, &each)) {
        previous = count ? previous : point_value(&each.at);
        history[count++] = magnitude(&each);
        far_below += magnitude(&last) > FACTOR * magnitude(&each);
    }
    backscan_free(&walk);
    if (count < MIN_HISTORY || far_below < count / 2)
        return false;

    double usual = median(history, count);
    if (usual == 0 || !(magnitude(&last) > FACTOR * usual))
        return false;

    buffer message = {0};
    buffer_printf(&message, "exploding: %.4g (usually %.4g)",
                  number_to_double(point_value(&last.at)), usual);
    *found = (finding){.tag = label_retain(view->tag),
                       .role = role_guess(view->tag->text, view->kind).role,
                       .step = last.at.step,
                       .time = last.at.time,
                       .has_value = true,
                       .value = point_value(&last.at),
                       .has_previous = true,
                       .previous = previous,
                       .brief_size = message.size,
                       .file = label_retain(view->segments[last.segment_index].path)};
    found->message = buffer_take(&message);
    return true;
}

void rule_exploding(const subject *judged, finding_list *findings) {
    for (size_t i = 0; i < judged->run->series.count; i++) {
        const series_view *each = &judged->run->series.items[i];
        finding found;
        if (each->kind == KIND_SCALAR && judge_series(each, &found))
            *list_add(findings) = found;
    }
}
