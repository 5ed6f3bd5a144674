/* Powers of ten to 128 bits, for turning doubles into decimals and back. */
#ifndef BASE_POWERS_H
#define BASE_POWERS_H

#include <stdint.h>

enum { MIN_POWER = -292, MAX_POWER = 324 };

typedef struct {
    uint64_t high, low;
} wide;

/* The leading bits of each, rounded up. Index it by the exponent, from MIN_POWER to MAX_POWER. */
const wide *powers_of_ten(void);

static inline wide wide_multiply(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (wide){(uint64_t)(product >> 64), (uint64_t)product};
#else
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t first_cross = a_high * b_low + (a_low * b_low >> 32);
    uint64_t second_cross = a_low * b_high + (uint32_t)first_cross;
    return (wide){a_high * b_high + (first_cross >> 32) + (second_cross >> 32), a * b};
#endif
}

static inline int floor_log2_pow10(int exponent) {
    return (exponent * 1741647) >> 19;
}

#endif
