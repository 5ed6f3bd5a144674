/* Lossless compression of a few rows of 64-bit words. It allocates nothing.
 *
 * Each column is coded on its own, as differences between neighbouring rows:
 *
 *     first word (varint) | smallest difference (varint) | width (1 byte) | packed bits
 *
 * where the bits hold each difference less the smallest, `width` bits apiece. Steps at a regular
 * stride take no bits at all. The bit patterns of nearby floats are nearby integers, so times and
 * values need no coding of their own.
 */
#ifndef STORE_COLUMNS_H
#define STORE_COLUMNS_H

#include "base/bytes.h"

enum {
    /* Few enough that an outlier widens little else, and enough to outweigh the header. */
    COLUMNS_MAX_ROWS = 128,
    /* Both directions touch up to this many bytes past the end of the coded data. */
    COLUMNS_PADDING = 8,
    COLUMNS_MAX_HEADER = 21,
};

/* The most bytes that columns_encode can take, without the padding. */
#define COLUMNS_BOUND(row_size, count)                                                             \
    ((row_size) / sizeof(uint64_t) * COLUMNS_MAX_HEADER + (row_size) * (count))

/* A row has four words or more, and `count` is from 1 to COLUMNS_MAX_ROWS. */

/* Returns the end of the coded data. */
uint8_t *columns_encode(uint8_t *out, const void *rows, size_t row_size, size_t count);

/* Takes the coded data off the front of `in`. What is missing there is decoded as zeros. */
void columns_decode(span *in, void *rows, size_t row_size, size_t count);

#endif
