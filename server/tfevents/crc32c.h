/* CRC-32C, on the processor's own instruction where it has one. */
#ifndef TFEVENTS_CRC32C_H
#define TFEVENTS_CRC32C_H

#include <stddef.h>
#include <stdint.h>

typedef uint32_t crc32c_function(const void *data, size_t size);

/* The fastest implementation that this processor runs. Hot loops ask once and keep it. */
crc32c_function *crc32c_best(void);

/* The table-driven implementation, which runs anywhere. */
crc32c_function *crc32c_portable(void);

/* The form in which event files store a checksum. */
static inline uint32_t crc32c_mask(uint32_t crc) {
    return (crc >> 15 | crc << 17) + 0xa282ead8U;
}

#endif
