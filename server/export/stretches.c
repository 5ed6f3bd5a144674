#include "export/stretches.h"

#include "base/memory.h"
#include "query/scan.h"

/* How many stretches a series may add to keep unlike points apart, beyond doubling its own. */
enum { SPARE_CUTS = 16 };

typedef LIST(summary) stretch_list;

/* Apart, a NaN keeps its exact step, and a stretch spans neither a return to an earlier step nor
 * the decades between a wall time of 0 and a real one.
 */
static bool are_unlike(const point *before, const point *at) {
    if (point_is_nonfinite(before) != point_is_nonfinite(at))
        return true;
    if (point_is_nonfinite(at) && before->bits != at->bits)
        return true;
    return at->step < before->step || (before->time > 0) != (at->time > 0);
}

static void collect(stretch_list *found, const series_view *view, const point_filter *filter,
                    uint64_t stride) {
    scan *walk = scan_new();
    uint64_t cuts_left = scan_summarize(walk, view, filter).count / stride + SPARE_CUTS;
    uint64_t position = 0;
    summary *current = NULL;
    point before = {0};

    for (scan_start(walk, view, filter, NO_SMOOTHING); scan_next_points(walk);) {
        for (const point *at = walk->points; at < walk->points + walk->count; at++) {
            bool is_due = position++ % stride == 0 || !current;
            bool is_cut = !is_due && cuts_left && are_unlike(&before, at);

            cuts_left -= is_cut;
            if (is_due || is_cut) {
                current = list_add(found);
                *current = summary_empty();
            }
            summary_add(current, at, NULL, 1);
            before = *at;
        }
    }
    free(walk);
}

/* Finer digits are noise that does not compress. */
static number to_milliseconds(double time, double (*to_whole)(double)) {
    const double per_second = 1000;
    double rounded = to_whole(time * per_second) / per_second;

    return number_from_double(isfinite(rounded) ? rounded : time);
}

/* For the same reason, the mean of float32 values is one too. */
static number short_mean(const summary *of) {
    number mean = summary_mean(of);
    bool is_narrow = of->min.value.type == NUMBER_FLOAT32 && of->max.value.type == NUMBER_FLOAT32;

    return is_narrow ? number_from_float((float)number_to_double(mean)) : mean;
}

enum {
    FIRST_STEP,
    LAST_STEP,
    FIRST_TIME,
    LAST_TIME,
    COUNT,
    NANS,
    POS_INF,
    NEG_INF,
    MIN,
    MAX,
    MEAN
};

static number field_of(const summary *of, size_t column) {
    switch (column) {
    case FIRST_STEP:
        return number_from_int(of->low_step);
    case LAST_STEP:
        return number_from_int(of->high_step);
    case FIRST_TIME:
        return to_milliseconds(of->low_time, floor);
    case LAST_TIME:
        return to_milliseconds(of->high_time, ceil);
    case COUNT:
        return number_from_int((int64_t)of->count);
    case NANS:
        return number_from_int((int64_t)of->nan);
    case POS_INF:
        return number_from_int((int64_t)of->pos_inf);
    case NEG_INF:
        return number_from_int((int64_t)of->neg_inf);
    case MIN:
        return of->min.value;
    case MAX:
        return of->max.value;
    default:
        return short_mean(of);
    }
}

static void add_entry(json *to, const series_view *view, const point_filter *filter,
                      uint64_t stride) {
    static const char *const names[] = {"first_step", "last_step", "first_time", "last_time",
                                        "count",      "nan",       "pos_inf",    "neg_inf",
                                        "min",        "max",       "mean"};
    stretch_list found = {0};

    collect(&found, view, filter, stride);
    json_open_object(to, NULL);
    json_open_object(to, "stretches");
    for (size_t column = 0; column < COUNT_OF(names); column++) {
        json_open_array(to, names[column]);
        for (size_t i = 0; i < found.count; i++) {
            const summary *each = &found.items[i];
            json_add_optional(to, NULL, column < MIN || summary_has_finite(each),
                              field_of(each, column));
        }
        json_close_array(to);
    }
    json_close_object(to);
    json_close_object(to);
    list_free(&found);
}

void stretches_add(json *to, const char *key, const series_view *view, uint64_t stride,
                   bool superseded) {
    point_filter filter = filter_all();

    filter.superseded = superseded;
    json_open_object(to, key);
    json_open_array(to, "series");
    if (!superseded)
        add_entry(to, view, &filter, stride);

    for (size_t i = 0; superseded && i < view->segment_count; i++) {
        series_view part = *view;

        part.segments += i;
        part.segment_count = 1;
        add_entry(to, &part, &filter, stride);
    }
    json_close_array(to);
    json_close_object(to);
}
