/* Most records are about 50 bytes long, where a library's set-up costs more than the checksum. */
#include "base/crc32c.h"

#include <pthread.h>

#include "base/bytes.h"
#include "base/crc32c_instruction.h"

#ifdef CRC32C_TARGET
/* The instruction takes three cycles, but one can start in each. So long data goes in blocks of
 * three lanes, whose checksums are then joined.
 */
enum { LANE_BYTES = 256, BLOCK_BYTES = 3 * LANE_BYTES };

/* lane_shift[n][b] is what a lane of zeros makes of a checksum whose byte n is b. Written once,
 * before any use.
 */
static uint32_t lane_shift[sizeof(uint32_t)][256];
static pthread_once_t lane_shift_once = PTHREAD_ONCE_INIT;

CRC32C_ON_HARDWARE static void compute_lane_shift(void) {
    for (size_t place = 0; place < sizeof(uint32_t); place++) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t crc = byte << 8 * place;
            for (int i = 0; i < LANE_BYTES; i += 4)
                crc = CRC32C_ADD_U32(crc, 0);
            lane_shift[place][byte] = crc;
        }
    }
}

static inline uint32_t shift_by_lane(uint32_t crc) {
    return lane_shift[0][crc & 0xff] ^ lane_shift[1][crc >> 8 & 0xff] ^
           lane_shift[2][crc >> 16 & 0xff] ^ lane_shift[3][crc >> 24];
}

CRC32C_ON_HARDWARE static inline uint32_t add_block(crc32c_state first, const uint8_t *block) {
    crc32c_state second = 0, third = 0;

#pragma GCC unroll 4
    for (const uint8_t *at = block; at < block + LANE_BYTES; at += 8) {
        first = CRC32C_ADD_U64(first, load_u64(at));
        second = CRC32C_ADD_U64(second, load_u64(at + LANE_BYTES));
        third = CRC32C_ADD_U64(third, load_u64(at + LANE_BYTES + LANE_BYTES));
    }
    return shift_by_lane(shift_by_lane((uint32_t)first) ^ (uint32_t)second) ^ (uint32_t)third;
}

CRC32C_ON_HARDWARE static uint32_t with_hardware(const void *data, size_t size) {
    const uint8_t *at = data;
    crc32c_state state = ~0U;

    for (; size >= BLOCK_BYTES; size -= BLOCK_BYTES, at += BLOCK_BYTES)
        state = add_block(state, at);
    for (; size >= 8; size -= 8, at += 8)
        state = CRC32C_ADD_U64(state, load_u64(at));

    uint32_t crc = (uint32_t)state;
    if (size >= 4) {
        crc = CRC32C_ADD_U32(crc, load_u32(at));
        size -= 4;
        at += 4;
    }
    for (; size; size--)
        crc = CRC32C_ADD_U8(crc, *at++);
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

crc32c_function *crc32c_by_instruction(void) {
#ifdef CRC32C_TARGET
    pthread_once(&lane_shift_once, compute_lane_shift);
    return with_hardware;
#else
    return crc32c_portable();
#endif
}
