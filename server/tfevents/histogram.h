/* One shape for the three things that hold a distribution: a HistogramProto (TensorFlow 1,
 * PyTorch), a tensor with a row of left edge, right edge and count per bucket (TensorFlow 2), and
 * a raw tensor, which is binned here.
 */
#ifndef TFEVENTS_HISTOGRAM_H
#define TFEVENTS_HISTOGRAM_H

#include "tfevents/tensor.h"

typedef struct {
    size_t bins;
    double *edges;     /* bins + 1 of them; owned */
    double *counts;    /* shares the allocation of `edges` */
    double min, max;   /* as the writer gave them, so perhaps not finite */
    bool has_no_range; /* it is known to hold no finite value, so min and max mean nothing */
    /* The outer edges as bucket limits, for when min and max say nothing of the finite values. */
    double lowest_limit, highest_limit;
} histogram;

/* These two are for loading: they allocate nothing. They return whether a value is non-finite. */
bool histogram_tally_proto(const Tf__Histogram *message, tally *figures);
bool histogram_tally_rows(const tensor *rows, tally *figures);

/* Whether the tensor has the shape of TensorFlow 2's histograms. */
bool histogram_is_rows(const Tf__Tensor *message, const tensor *opened);

/* These return false if memory runs out. */
bool histogram_from_proto(const Tf__Histogram *message, histogram *built);
bool histogram_from_rows(const tensor *rows, histogram *built);
bool histogram_from_tensor(const tensor *values, const tally *figures, histogram *built);

/* Widens a range, whose ends may be NaN, to the finite edges. It may change the outer ones. */
void histogram_widen_range(histogram *built, double *low, double *high);

/* Replaces the buckets by `bins` equal ones, sharing each count out by overlap. The total stays. */
bool histogram_rebin(histogram *changed, double low, double high, size_t bins);

void histogram_free(histogram *built);

#endif
