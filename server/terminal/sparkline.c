#include "terminal/sparkline.h"

#include "query/buckets.h"

/* A grid's width is a power of two, so cells share finer buckets in order to come out even. */
enum { BUCKETS_PER_CELL = 8 };

static const char BARS[] = "▁▂▃▄▅▆▇█";

enum { LEVELS = 8, BAR_BYTES = sizeof BARS / LEVELS };

/* Past this ratio of highest to lowest, a linear scale would show one spike and a flat line. */
static const double LOG_SCALE_RATIO = 100;

typedef struct {
    double high; /* NaN if there is no finite value */
    bool has_nonfinite;
} cell;

/* Returns how many cells are used. */
static size_t fill_cells(cell *cells, size_t count, scan *walk, series_view *view) {
    series_view_list one = {view, 1, 1};
    point_filter all = filter_all();
    grid on = grid_fit(walk, &one, &all, count * BUCKETS_PER_CELL);
    bucket_list buckets = {0};

    buckets_fill(&buckets, walk, view, &on, 0, NO_SMOOTHING);
    size_t used = buckets.count < count ? buckets.count : count;
    for (size_t i = 0; i < used; i++)
        cells[i] = (cell){NAN, false};

    for (size_t i = 0; i < buckets.count; i++) {
        const summary *figures = &buckets.items[i].figures;
        cell *into = &cells[i * used / buckets.count];
        into->has_nonfinite |= figures->nonfinite > 0;
        if (summary_has_finite(figures))
            into->high = fmax(into->high, number_to_double(figures->max.value));
    }
    list_free(&buckets);
    return used;
}

void sparkline_put(screen *out, scan *walk, series_view *view, size_t cells) {
    cell line[SPARKLINE_MAX_CELLS] = {{0}};
    size_t used = fill_cells(line, cells, walk, view);
    double low = NAN, high = NAN;

    for (size_t i = 0; i < used; i++) {
        low = fmin(low, line[i].high);
        high = fmax(high, line[i].high);
    }
    bool is_log = low > 0 && high > low * LOG_SCALE_RATIO;

    for (size_t i = 0; i < used; i++) {
        size_t level = is_log ? bin_index(log(low), log(high), LEVELS, log(line[i].high))
                              : bin_index(low, high, LEVELS, line[i].high);
        if (line[i].has_nonfinite)
            screen_put(out, RED, "!");
        else
            screen_printf(out, PLAIN, "%.*s", BAR_BYTES, BARS + level * BAR_BYTES);
    }
}
