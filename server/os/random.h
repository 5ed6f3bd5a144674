/* Randomness that is fit for secrets. */
#ifndef OS_RANDOM_H
#define OS_RANDOM_H

#include <stdbool.h>
#include <stddef.h>

/* Fills at most 256 bytes. Returns false and sets errno on failure. */
bool random_fill(void *bytes, size_t size);

#endif
