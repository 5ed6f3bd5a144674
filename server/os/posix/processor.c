#include "os/processor.h"

#include <unistd.h>

int processor_count(void) {
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

/* An ARM processor cannot be asked, so it has the instruction only if the whole build assumes so.
 */
bool processor_has_crc32c(void) {
#if defined(__x86_64__)
    return __builtin_cpu_supports("sse4.2");
#elif defined(__ARM_FEATURE_CRC32)
    return true;
#else
    return false;
#endif
}
