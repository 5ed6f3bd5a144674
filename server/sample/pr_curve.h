/* A precision-recall curve: six figures at each of some evenly spaced thresholds from 0 to 1. */
#ifndef SAMPLE_PR_CURVE_H
#define SAMPLE_PR_CURVE_H

#include "base/number.h"

typedef enum {
    PR_TRUE_POSITIVES,
    PR_FALSE_POSITIVES,
    PR_TRUE_NEGATIVES,
    PR_FALSE_NEGATIVES,
    PR_PRECISION,
    PR_RECALL,
    PR_ROW_COUNT
} pr_row;

typedef struct {
    const number *rows; /* borrowed: one after another, each with a number for each threshold */
    size_t threshold_count;
} pr_curve;

#endif
