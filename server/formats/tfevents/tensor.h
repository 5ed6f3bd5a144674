/* Reads the numbers of a Tensor message, in any of the ways that they can be stored. */
#ifndef FORMATS_TFEVENTS_TENSOR_H
#define FORMATS_TFEVENTS_TENSOR_H

#include "event.pb-c.h"
#include "formats/tfevents/dtype.h"
#include "sample/tally.h"

/* Borrows from the message. */
typedef struct {
    const dtype *type;
    uint64_t elements; /* by its shape */
    size_t stored;     /* if fewer, the last one repeats; if none, all are zero */
    const uint8_t *data;
    size_t stride; /* bytes from one stored number to the next */
} tensor;

/* Returns NULL, or the reason why the message holds no numbers. */
const char *tensor_open(const Tf__Tensor *message, tensor *opened);

/* A real element, exactly. */
number tensor_number(const tensor *from, uint64_t index);

/* Any element. A complex one is its magnitude, or whichever part is not finite, NaN first. */
double tensor_real(const tensor *from, uint64_t index);

tally tensor_tally(const tensor *from);

/* Adds the finite elements to `bins` equal bins between their min and max. */
void tensor_bin(const tensor *from, const tally *figures, double *counts, size_t bins);

#endif
