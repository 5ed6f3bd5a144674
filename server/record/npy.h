/* NumPy's .npy format, read a piece at a time. */
#ifndef RECORD_NPY_H
#define RECORD_NPY_H

#include "record/input.h"
#include "sample/binner.h"

enum { NPY_PIECE = 2048, NPY_KEPT_AXES = 3 };

typedef struct {
    char kind; /* 'b', 'i', 'u' or 'f' */
    size_t item_size;
    bool is_swapped, is_fortran;
    size_t rank;
    uint64_t shape[NPY_KEPT_AXES];
    uint64_t elements;
} npy_array;

/* Reads the header, and checks that the rest is exactly the array's values. Returns false, with the
 * reason in `problem`.
 */
bool npy_open(npy_array *array, attachment *bytes, buffer *problem);

/* Converts the next values, and returns how many: 0 at the end. */
size_t npy_read(const npy_array *array, attachment *bytes, double values[NPY_PIECE]);

/* Adds all the remaining values. */
void npy_bin(const npy_array *array, attachment *bytes, binner *bins);

#endif
