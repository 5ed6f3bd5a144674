#include "terminal/sparkline.h"

#include "base/memory.h"

static const char BARS[] = "▁▂▃▄▅▆▇█";

enum { LEVELS = 8, BAR_BYTES = sizeof BARS / LEVELS };

/* Past this ratio of highest to lowest, a linear scale would show little but a flat line. */
static const double LOG_SCALE_RATIO = 100;

typedef struct {
    double high; /* NaN if there is no finite value */
    bool has_nonfinite;
} cell;

/* One writer's points, and the place of the first of them along the line. */
typedef struct {
    series_view alone;
    uint64_t start;
} stretch;

static bool is_concurrent(const summary *earlier, const summary *later) {
    return later->low_step <= earlier->high_step && later->low_time < earlier->high_time;
}

/* Each writer follows the ones before it, unless it logged the same steps at the same time, as the
 * ranks of one job do. Returns the length of the line in points.
 */
static uint64_t lay_out(stretch *stretches, scan *walk, const series_view *view) {
    point_filter all = filter_all();
    summary together = summary_empty();
    uint64_t start = 0, length = 0;

    for (size_t i = 0; i < view->segment_count; i++) {
        series_view alone = *view;
        alone.segments = &view->segments[i];
        alone.segment_count = 1;

        summary own = scan_summarize(walk, &alone, &all);
        if (own.count && (!is_concurrent(&together, &own) || alone.segments->stands.is_aside)) {
            together = summary_empty();
            start = length;
        }
        summary_merge(&together, &own);
        stretches[i] = (stretch){alone, start};
        length = start + own.count > length ? start + own.count : length;
    }
    return length;
}

/* A chunk that lies within one cell gives its summary and stays closed. */
static void add_stretch(cell *cells, size_t used, uint64_t length, scan *walk, const stretch *of) {
    point_filter all = filter_all();
    uint64_t place = of->start;

    scan_start(walk, &of->alone, &all, NO_SMOOTHING);
    while (scan_next(walk)) {
        const summary *whole = scan_whole(walk);
        size_t index = (size_t)(place * used / length);
        if (whole && (place + whole->count - 1) * used / length == index) {
            cells[index].has_nonfinite |= whole->nonfinite > 0;
            if (summary_has_finite(whole))
                cells[index].high = fmax(cells[index].high, number_to_double(whole->max.value));
            place += whole->count;
            continue;
        }

        scan_decode(walk);
        for (size_t i = 0; i < walk->count; i++) {
            cell *into = &cells[place++ * used / length];
            double value = number_to_double(point_value(&walk->points[i]));
            into->has_nonfinite |= !isfinite(value);
            into->high = isfinite(value) ? fmax(into->high, value) : into->high;
        }
    }
}

/* Returns how many cells are used. */
static size_t fill_cells(cell *cells, size_t count, scan *walk, const series_view *view) {
    stretch *stretches = must_zalloc(view->segment_count, sizeof *stretches);
    uint64_t length = lay_out(stretches, walk, view);
    size_t used = length < count ? (size_t)length : count;

    for (size_t i = 0; i < used; i++)
        cells[i] = (cell){NAN, false};
    for (size_t i = 0; length && i < view->segment_count; i++)
        add_stretch(cells, used, length, walk, &stretches[i]);
    free(stretches);
    return used;
}

static int compare_levels(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

typedef struct {
    double low, high;
} scale;

/* A spike must not flatten the rest. So the scale ends at twice the height of the upper quartile,
 * but has room for the first value, and for twice the lowest so that mere noise stays flat.
 */
static scale choose_scale(const cell *cells, size_t count) {
    double levels[SPARKLINE_MAX_CELLS];
    size_t finite = 0;

    for (size_t i = 0; i < count; i++) {
        if (isfinite(cells[i].high))
            levels[finite++] = cells[i].high;
    }
    if (!finite)
        return (scale){NAN, NAN};

    double first = levels[0];
    qsort(levels, finite, sizeof *levels, compare_levels);
    double low = levels[0], high = levels[finite - 1], quartile = levels[3 * finite / 4];
    double enough = fmax(first, low + fmax(2 * (quartile - low), fabs(low)));
    return (scale){low, enough > low ? fmin(enough, high) : high};
}

void sparkline_put(screen *out, scan *walk, const series_view *view, size_t cells) {
    cell line[SPARKLINE_MAX_CELLS] = {{0}};
    size_t used = fill_cells(line, cells, walk, view);
    scale shown = choose_scale(line, used);

    if (shown.low > 0 && shown.high > shown.low * LOG_SCALE_RATIO) {
        for (size_t i = 0; i < used; i++)
            line[i].high = log(line[i].high) - log(shown.low);
        shown = choose_scale(line, used);
    }

    for (size_t i = 0; i < used; i++) {
        size_t level = bin_index(shown.low, shown.high, LEVELS, fmin(line[i].high, shown.high));
        if (line[i].has_nonfinite)
            screen_put(out, RED, "!");
        else
            screen_printf(out, PLAIN, "%.*s", BAR_BYTES, BARS + level * BAR_BYTES);
    }
}
