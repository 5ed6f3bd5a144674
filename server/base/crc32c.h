/* CRC-32C, in two ways. os/processor.h chooses between them. */
#ifndef BASE_CRC32C_H
#define BASE_CRC32C_H

#include <stddef.h>
#include <stdint.h>

typedef uint32_t crc32c_function(const void *data, size_t size);

/* Only for a processor that has the instruction. */
crc32c_function *crc32c_by_instruction(void);

/* The table-driven implementation, which runs anywhere. */
crc32c_function *crc32c_portable(void);

/* The form in which event files store a checksum. */
static inline uint32_t crc32c_mask(uint32_t crc) {
    return (crc >> 15 | crc << 17) + 0xa282ead8U;
}

#endif
