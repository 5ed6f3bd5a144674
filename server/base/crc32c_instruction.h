/* The processor's CRC-32C instruction, where the compiler knows one. Only a function marked
 * CRC32C_ON_HARDWARE may use it, and only on a processor that has it: see os/processor.h.
 */
#ifndef BASE_CRC32C_INSTRUCTION_H
#define BASE_CRC32C_INSTRUCTION_H

#include <stdint.h>

#if defined(__x86_64__)
#include <nmmintrin.h>
#define CRC32C_TARGET "sse4.2"
#define CRC32C_ADD_U64 _mm_crc32_u64
#define CRC32C_ADD_U32 _mm_crc32_u32
#define CRC32C_ADD_U8 _mm_crc32_u8

#elif defined(__aarch64__) && !defined(__clang__)
#include <arm_acle.h>
#define CRC32C_TARGET "+crc"
#define CRC32C_ADD_U64 __crc32cd
#define CRC32C_ADD_U32 __crc32cw
#define CRC32C_ADD_U8 __crc32cb

#elif defined(__arm__) && !defined(__clang__)
/* A 32-bit system on a Pi 3 or later. arm_acle.h hides these unless the whole build is ARMv8. */
#define CRC32C_TARGET "arch=armv8-a+crc+simd"
#define CRC32C_ADD_U32 __builtin_arm_crc32cw
#define CRC32C_ADD_U64(crc, word)                                                                  \
    CRC32C_ADD_U32(CRC32C_ADD_U32((crc), (uint32_t)(word)), (uint32_t)((word) >> 32))
#define CRC32C_ADD_U8 __builtin_arm_crc32cb
#endif

/* What CRC32C_ADD_U64 takes and gives. Narrowing it in between would cost an instruction. */
#ifdef __x86_64__
typedef uint64_t crc32c_state;
#else
typedef uint32_t crc32c_state;
#endif

#define CRC32C_ON_HARDWARE __attribute__((target(CRC32C_TARGET)))

#endif
