#include "os/processor.h"

#include <sched.h>
#include <sys/auxv.h>

int processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

bool processor_has_crc32c(void) {
#if defined(__x86_64__)
    return __builtin_cpu_supports("sse4.2");
#elif defined(__aarch64__)
    return getauxval(AT_HWCAP) & 1U << 7;
#elif defined(__arm__)
    return getauxval(AT_HWCAP2) & 1U << 4;
#else
    return false;
#endif
}
