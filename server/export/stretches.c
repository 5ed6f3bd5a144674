#include "export/stretches.h"

#include "api/json.h"
#include "base/memory.h"
#include "store/scan.h"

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

static void put_entry(buffer *out, const series_view *view, const point_filter *filter,
                      uint64_t stride) {
    static const char *const names[] = {"first_step", "last_step", "first_time", "last_time",
                                        "count",      "nan",       "pos_inf",    "neg_inf",
                                        "min",        "max",       "mean"};
    stretch_list found = {0};

    collect(&found, view, filter, stride);
    buffer_puts(out, "{\"stretches\":{");
    for (size_t column = 0; column < COUNT_OF(names); column++) {
        buffer_printf(out, "%s\"%s\":[", column ? "," : "", names[column]);
        for (size_t i = 0; i < found.count; i++) {
            buffer_puts(out, i ? "," : "");
            if (column >= MIN && !summary_has_finite(&found.items[i]))
                buffer_puts(out, "null");
            else
                json_put_number(out, field_of(&found.items[i], column));
        }
        buffer_putc(out, ']');
    }
    buffer_puts(out, "}}");
    list_free(&found);
}

void stretches_put(buffer *out, const series_view *view, uint64_t stride, bool superseded) {
    point_filter filter = filter_all();

    filter.superseded = superseded;
    buffer_puts(out, "{\"series\":[");
    if (!superseded)
        put_entry(out, view, &filter, stride);

    for (size_t i = 0; superseded && i < view->segment_count; i++) {
        series_view part = *view;

        part.segments += i;
        part.segment_count = 1;
        buffer_puts(out, i ? "," : "");
        put_entry(out, &part, &filter, stride);
    }
    buffer_puts(out, "]}");
}
