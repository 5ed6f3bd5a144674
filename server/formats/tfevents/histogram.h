/* Reads the three things that hold a distribution: a HistogramProto (TensorFlow 1,
 * PyTorch), a tensor with a row of left edge, right edge and count per bucket (TensorFlow 2), and
 * a raw tensor, which is binned here.
 */
#ifndef FORMATS_TFEVENTS_HISTOGRAM_H
#define FORMATS_TFEVENTS_HISTOGRAM_H

#include "formats/tfevents/tensor.h"
#include "sample/histogram.h"

/* These two are for loading: they allocate nothing. They return whether a value is non-finite. */
bool histogram_tally_proto(const Tf__Histogram *message, tally *figures);
bool histogram_tally_rows(const tensor *rows, tally *figures);

/* Whether the tensor has the shape of TensorFlow 2's histograms. */
bool histogram_is_rows(const Tf__Tensor *message, const tensor *opened);

/* These return false if memory runs out. */
bool histogram_from_proto(const Tf__Histogram *message, histogram *built);
bool histogram_from_rows(const tensor *rows, histogram *built);
bool histogram_from_tensor(const tensor *values, const tally *figures, histogram *built);

#endif
