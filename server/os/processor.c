#include "os/processor.h"

bool processor_has_wide_vectors(void) {
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

crc32c_function *processor_crc32c(void) {
    return processor_has_crc32c() ? crc32c_by_instruction() : crc32c_portable();
}
