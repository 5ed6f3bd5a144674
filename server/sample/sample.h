/* One logged value, in any format: what is kept of it, and what is read back on request. */
#ifndef SAMPLE_SAMPLE_H
#define SAMPLE_SAMPLE_H

#include <math.h>

#include "base/number.h"
#include "sample/chart_layout.h"
#include "sample/extent.h"
#include "sample/histogram.h"
#include "sample/kind.h"
#include "sample/pr_curve.h"
#include "sample/tally.h"

typedef struct {
    sample_kind kind;
    bool nonfinite; /* it is, or holds, a non-finite number */
    number value;   /* of a scalar; a tensor has only the type, for its min and max */
    tally figures;  /* of a histogram or a tensor; images have only the count */
    uint32_t width; /* of images */
    uint32_t height;
    value_extent within;

    /* Borrowed. It says what an `other`, a clip, a curve or a layout was logged as, or that
     * TensorBoard would not show this scalar.
     */
    const char *detail;
} sample;

/* One of which nothing is known yet. */
static inline sample sample_of_kind(sample_kind kind) {
    return (sample){.kind = kind,
                    .value.type = NUMBER_FLOAT64,
                    .figures = {.min = NAN, .max = NAN, .mean = NAN, .spread = NAN}};
}

static inline sample sample_of_scalar(number value) {
    sample scalar = sample_of_kind(KIND_SCALAR);

    scalar.value = value;
    scalar.nonfinite = !isfinite(number_to_double(value));
    return scalar;
}

/* What stays in the log of a sample that is no scalar. */
typedef struct {
    histogram buckets; /* of a histogram or a tensor; owned */

    /* Borrowed: the strings of a text, or the files of a kind that has those. */
    const span *parts;
    const span *labels; /* one for each part, or NULL */
    size_t part_count;

    /* Borrowed: the sizes of the table that a text's strings form. */
    const int64_t *shape;
    size_t rank;

    pr_curve curve;
    chart_layout charts;
    const char *fault; /* static: what is wrong with contents that are malformed */

    /* Borrowed: the bytes that all this was made of, and their offset in the file. */
    span stored;
    uint64_t stored_offset;
} contents;

#endif
