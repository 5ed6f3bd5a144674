/* What this machine's processors can do. */
#ifndef OS_PROCESSOR_H
#define OS_PROCESSOR_H

#include <stdbool.h>

#include "base/crc32c.h"

/* How many this process may use: under a job scheduler, fewer than the machine has. */
int processor_count(void);

/* Whether they have the instruction of base/crc32c_instruction.h. */
bool processor_has_crc32c(void);

/* Whether a function marked ON_WIDE_VECTORS, of base/lanes.h, may be called. */
bool processor_has_wide_vectors(void);

/* The fastest CRC-32C that they run. Hot loops ask once and keep it. */
crc32c_function *processor_crc32c(void);

#endif
