/* Where a value lies in an event that has many, so that it can be read back without the others. */
#ifndef SAMPLE_EXTENT_H
#define SAMPLE_EXTENT_H

#include <stdint.h>

/* All zero for a value that is read back with its whole event. */
typedef struct {
    uint64_t start; /* from the event's first byte */
    uint64_t size, checksum;
} value_extent;

#endif
