#include "formats/tfevents/histogram.h"

#include <float.h>
#include <math.h>

#include "base/lanes.h"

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
        figures->min = figures->max = figures->mean = figures->spread = NAN;
    return nonfinite;
}

/* Some writers leave the sum of squares out. */
static double spread_of(const Tf__Histogram *message) {
    double root = sqrt(message->sum_squares / message->num);
    return root > 0 && isfinite(root) ? root : fmax(fabs(message->min), fabs(message->max));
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
                       .mean = fabs(message->sum) < DBL_MAX ? message->sum / message->num : NAN,
                       .spread = has_finite ? spread_of(message) : NAN};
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
                       .mean = counted ? message->sum / message->num : NAN,
                       .spread = spread_of(message)};
    return forget_if_nonfinite(figures, !finite);
}

static inline double cell(const tensor *rows, size_t row, int column) {
    return tensor_real(rows, row * ROW_LENGTH + (size_t)column);
}

static size_t row_count(const tensor *rows) {
    return rows->stored / ROW_LENGTH;
}

bool histogram_is_rows(const Tf__Tensor *message, const tensor *opened) {
    return message->shape && message->shape->n_dim == 2 &&
           message->shape->dim[1]->size == ROW_LENGTH && opened->stored == opened->elements &&
           !dtype_is_complex(opened->type);
}

/* As TensorFlow writes them. Loading such histograms spends most of its time here. */
static INLINED double quick_cell(const tensor *rows, bool are_doubles, size_t row, int column) {
    size_t index = row * ROW_LENGTH + (size_t)column;
    return are_doubles ? load_double(rows->data + index * sizeof(double)) : cell(rows, row, column);
}

/* Sets the count and the spread. Returns whether every left edge is finite. */
static INLINED bool sum_rows(const tensor *rows, bool are_doubles, tally *figures) {
    double all = 0, squares = 0, zero_if_finite = 0;

    for (size_t row = 0, count = row_count(rows); row < count; row++) {
        double left = quick_cell(rows, are_doubles, row, LEFT);
        double middle = (left + quick_cell(rows, are_doubles, row, RIGHT)) / 2;
        double within = quick_cell(rows, are_doubles, row, COUNT);

        all += within;
        squares += within * middle * middle;
        zero_if_finite += left * 0;
    }
    *figures = (tally){.count = all, .unbinned = NAN, .mean = NAN, .spread = sqrt(squares / all)};
    return zero_if_finite == 0;
}

bool histogram_tally_rows(const tensor *rows, tally *figures) {
    size_t count = row_count(rows);
    bool finite = rows->type->encoding == ENCODING_FLOAT64 && !dtype_is_complex(rows->type)
                      ? sum_rows(rows, true, figures)
                      : sum_rows(rows, false, figures);

    if (count) {
        figures->min = cell(rows, 0, LEFT);
        figures->max = cell(rows, count - 1, RIGHT);
    }
    return forget_if_nonfinite(figures, !finite || !isfinite(figures->max));
}

bool histogram_from_proto(const Tf__Histogram *message, histogram *built) {
    bucket_range range = occupied_buckets(message);
    if (!histogram_allocate(built, range.count, message->min, message->max))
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
    if (!histogram_allocate(built, bins, min, max))
        return false;

    histogram_part_right_edges(built);
    for (size_t row = 0; row < bins; row++) {
        built->edges[row] = cell(rows, row, LEFT);
        built->right_edges[row] = cell(rows, row, RIGHT);
        built->counts[row] = cell(rows, row, COUNT);
    }
    built->edges[bins] = max;
    return true;
}

bool histogram_from_tensor(const tensor *values, const tally *figures, histogram *built) {
    if (isnan(figures->min)) {
        built->has_no_range = histogram_allocate(built, 0, 0, 0);
        return built->has_no_range;
    }
    if (!histogram_allocate(built, figures->min < figures->max ? TENSOR_BINS : 1, figures->min,
                            figures->max))
        return false;

    histogram_set_equal_edges(built, figures->min, figures->max);
    tensor_bin(values, figures, built->counts, built->bins);
    return true;
}
