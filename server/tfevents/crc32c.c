/* Most records are about 50 bytes long, where a library's set-up costs more than the checksum. */
#include "tfevents/crc32c.h"

#include <pthread.h>

#include "base/bytes.h"

#if defined(__x86_64__)
#include <nmmintrin.h>
#define HARDWARE_TARGET "sse4.2"
#define HARDWARE_PRESENT() __builtin_cpu_supports("sse4.2")
#define ADD_U64(crc, word) ((uint32_t)_mm_crc32_u64((crc), (word)))
#define ADD_U32 _mm_crc32_u32
#define ADD_U8 _mm_crc32_u8

#elif defined(__aarch64__) && !defined(__clang__)
#include <arm_acle.h>
#include <sys/auxv.h>
#define HARDWARE_TARGET "+crc"
#define HARDWARE_PRESENT() (getauxval(AT_HWCAP) & 1U << 7)
#define ADD_U64 __crc32cd
#define ADD_U32 __crc32cw
#define ADD_U8 __crc32cb

#elif defined(__arm__) && !defined(__clang__)
/* A 32-bit system on a Pi 3 or later. arm_acle.h hides these unless the whole build is ARMv8. */
#include <sys/auxv.h>
#define HARDWARE_TARGET "arch=armv8-a+crc+simd"
#define HARDWARE_PRESENT() (getauxval(AT_HWCAP2) & 1U << 4)
#define ADD_U32 __builtin_arm_crc32cw
#define ADD_U64(crc, word) ADD_U32(ADD_U32((crc), (uint32_t)(word)), (uint32_t)((word) >> 32))
#define ADD_U8 __builtin_arm_crc32cb
#endif

#ifdef HARDWARE_TARGET
__attribute__((target(HARDWARE_TARGET))) static uint32_t with_hardware(const void *data,
                                                                       size_t size) {
    const uint8_t *at = data;
    uint32_t crc = ~0U;

    for (; size >= 8; size -= 8, at += 8)
        crc = ADD_U64(crc, load_u64(at));
    if (size >= 4) {
        crc = ADD_U32(crc, load_u32(at));
        size -= 4;
        at += 4;
    }
    for (; size; size--)
        crc = ADD_U8(crc, *at++);
    return ~crc;
}
#endif

enum { SLICES = 8 };
static const uint32_t POLYNOMIAL = 0x82f63b78U;

/* tables[n][b] is the effect of byte b followed by n zero bytes. Written once, before any use. */
static uint32_t tables[SLICES][256];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static void compute_tables(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int slice = 0; slice < SLICES; slice++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
            tables[slice][byte] = crc;
        }
    }
}

static uint32_t with_tables(const void *data, size_t size) {
    const uint8_t *at = data;
    uint32_t crc = ~0U;

    for (; size >= SLICES; size -= SLICES, at += SLICES) {
        uint64_t word = load_u64(at) ^ crc;
        crc = 0;
#pragma GCC unroll 8
        for (int i = 0; i < SLICES; i++)
            crc ^= tables[SLICES - 1 - i][word >> 8 * i & 0xff];
    }
    for (; size; size--)
        crc = tables[0][(crc ^ *at++) & 0xff] ^ crc >> 8;
    return ~crc;
}

crc32c_function *crc32c_portable(void) {
    pthread_once(&tables_once, compute_tables);
    return with_tables;
}

crc32c_function *crc32c_best(void) {
#ifdef HARDWARE_TARGET
    if (HARDWARE_PRESENT())
        return with_hardware;
#endif
    return crc32c_portable();
}
