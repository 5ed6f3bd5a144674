#include "tfevents/histogram.h"

#include <float.h>
#include <stdlib.h>

#include "base/reals.h"

enum { LEFT, RIGHT, COUNT, ROW_LENGTH };
enum { TENSOR_BINS = 30 };

/* The buckets of a HistogramProto that remain without its empty end buckets. */
typedef struct {
    size_t first, count;
} bucket_range;

static bucket_range occupied_buckets(const Tf__Histogram *message) {
    size_t first = 0, end = message->n_bucket;

    while (first < end && message->bucket[first] == 0)
        first++;
    while (first < end && message->bucket[end - 1] == 0)
        end--;
    return (bucket_range){first, end - first};
}

/* A bucket's limit is its right edge. One that the writer left out ends at the max. */
static double limit_of(const Tf__Histogram *message, size_t bucket) {
    return bucket < message->n_bucket_limit ? message->bucket_limit[bucket] : message->max;
}

/* Neither encoding says how many values were non-finite, or what the finite ones then were. */
static bool forget_if_nonfinite(tally *figures, bool nonfinite) {
    if (nonfinite)
        figures->nan = figures->pos_inf = figures->neg_inf = NAN;
    if (nonfinite || !(figures->count > 0) || isinf(figures->count))
        figures->min = figures->max = figures->mean = NAN;
    return nonfinite;
}

/* The recorder's histograms are of the finite values alone, and count the others. */
static bool tally_recorded(const Tf__Histogram *message, tally *figures) {
    const Tf__Nonfinite *others = message->nonfinite;
    bool has_finite = message->num > 0;

    *figures = (tally){.nan = (double)others->nan,
                       .pos_inf = (double)others->pos_inf,
                       .neg_inf = (double)others->neg_inf,
                       .min = has_finite ? message->min : NAN,
                       .max = has_finite ? message->max : NAN,
                       .mean = fabs(message->sum) < DBL_MAX ? message->sum / message->num : NAN};
    figures->unbinned = figures->nan + figures->pos_inf + figures->neg_inf;
    figures->count = message->num + figures->unbinned;
    return figures->unbinned > 0;
}

bool histogram_tally_proto(const Tf__Histogram *message, tally *figures) {
    if (message->nonfinite)
        return tally_recorded(message, figures);

    bucket_range range = occupied_buckets(message);
    bool finite = isfinite(message->min) && isfinite(message->max) && isfinite(message->sum);
    double binned = 0;

    for (size_t i = 0; i < range.count; i++) {
        binned += message->bucket[range.first + i];
        if (i + 1 < range.count)
            finite = finite && isfinite(limit_of(message, range.first + i));
    }

    /* Some writers leave `num` or `sum` out, and a count below the buckets' total is no count. */
    bool counted = message->num >= binned;
    *figures = (tally){.count = counted ? message->num : binned,
                       .unbinned = counted ? message->num - binned : NAN,
                       .min = message->min,
                       .max = message->max,
                       .mean = counted ? message->sum / message->num : NAN};
    return forget_if_nonfinite(figures, !finite);
}

static inline double cell(const tensor *rows, size_t row, int column) {
    size_t index = row * ROW_LENGTH + (size_t)column;

    /* As TensorFlow writes them. Loading spends most of its time on such histograms here. */
    if (rows->type->encoding == ENCODING_FLOAT64 && index < rows->stored &&
        !dtype_is_complex(rows->type))
        return load_double(rows->data + index * sizeof(double));
    return tensor_real(rows, index);
}

static size_t row_count(const tensor *rows) {
    return rows->stored / ROW_LENGTH;
}

bool histogram_is_rows(const Tf__Tensor *message, const tensor *opened) {
    return message->shape && message->shape->n_dim == 2 &&
           message->shape->dim[1]->size == ROW_LENGTH && opened->stored == opened->elements &&
           !dtype_is_complex(opened->type);
}

bool histogram_tally_rows(const tensor *rows, tally *figures) {
    size_t count = row_count(rows);
    bool finite = true;

    *figures = (tally){.unbinned = NAN, .mean = NAN};
    for (size_t row = 0; row < count; row++) {
        figures->count += cell(rows, row, COUNT);
        finite = finite && isfinite(cell(rows, row, LEFT));
    }
    if (count) {
        figures->min = cell(rows, 0, LEFT);
        figures->max = cell(rows, count - 1, RIGHT);
    }
    return forget_if_nonfinite(figures, !finite || !isfinite(figures->max));
}

static bool allocate(histogram *built, size_t bins, double min, double max) {
    double *edges = calloc(2 * bins + 1, sizeof *edges);

    *built = (histogram){.min = min, .max = max, .lowest_limit = min, .highest_limit = max};
    if (!edges)
        return false;
    built->bins = bins;
    built->edges = edges;
    built->counts = edges + bins + 1;
    return true;
}

bool histogram_from_proto(const Tf__Histogram *message, histogram *built) {
    bucket_range range = occupied_buckets(message);
    if (!allocate(built, range.count, message->min, message->max))
        return false;

    for (size_t i = 0; i < range.count; i++) {
        built->edges[i + 1] = limit_of(message, range.first + i);
        built->counts[i] = message->bucket[range.first + i];
    }
    if (range.count) {
        built->lowest_limit = limit_of(message, range.first ? range.first - 1 : 0);
        built->highest_limit = built->edges[range.count];
    }
    built->edges[range.count] = message->max;
    built->edges[0] = message->min;
    built->has_no_range = message->nonfinite && !(message->num > 0);
    return true;
}

bool histogram_from_rows(const tensor *rows, histogram *built) {
    size_t bins = row_count(rows);
    double min = bins ? cell(rows, 0, LEFT) : 0, max = bins ? cell(rows, bins - 1, RIGHT) : 0;
    if (!allocate(built, bins, min, max))
        return false;

    for (size_t row = 0; row < bins; row++) {
        built->edges[row] = cell(rows, row, LEFT);
        built->counts[row] = cell(rows, row, COUNT);
    }
    built->edges[bins] = max;
    return true;
}

static void set_equal_edges(histogram *built, double low, double high) {
    for (size_t i = 0; i <= built->bins; i++)
        built->edges[i] = bin_edge(low, high, built->bins, i);
}

bool histogram_from_tensor(const tensor *values, const tally *figures, histogram *built) {
    if (isnan(figures->min)) {
        built->has_no_range = allocate(built, 0, 0, 0);
        return built->has_no_range;
    }
    if (!allocate(built, figures->min < figures->max ? TENSOR_BINS : 1, figures->min, figures->max))
        return false;

    set_equal_edges(built, figures->min, figures->max);
    tensor_bin(values, figures, built->counts, built->bins);
    return true;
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
    if (!allocate(changed, bins, old.min, old.max)) {
        histogram_free(&old);
        return false;
    }

    changed->has_no_range = old.has_no_range;
    use_limits_for_lost_edges(&old);
    set_equal_edges(changed, low, high);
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
