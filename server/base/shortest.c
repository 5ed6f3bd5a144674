/* Raffaello Giulietti's Schubfach method.
 *
 * A binary number stands for an interval of reals. Scale that interval by the power of ten that
 * makes it between 1 and 10 wide. It then holds at most one multiple of ten, which is the answer
 * if it is there, and at least one integer, of which the nearest is the answer otherwise.
 */
#include "base/shortest.h"

#include <pthread.h>

#include "base/bytes.h"

enum {
    MIN_POWER = -292,
    MAX_POWER = 324,
    LIMB_BITS = 32,
    LIMBS = 40, /* room for 10^MAX_POWER, and for 2^1279 / 10^-MIN_POWER to keep 128 bits */
    MAX_EXACT_POWER = 55 /* the last for which 5^n fits in 128 bits */
};

typedef struct {
    uint64_t high, low;
} wide;

/* The leading 128 bits of each power of ten, rounded up. Written once, before any use. */
static wide powers[MAX_POWER - MIN_POWER + 1];
static pthread_once_t powers_once = PTHREAD_ONCE_INIT;

static wide leading_bits(const uint32_t limbs[LIMBS], bool round_up) {
    int top = LIMBS - 1;
    while (!limbs[top])
        top--;

    wide bits = {0, 0};
    int position = top * LIMB_BITS + LIMB_BITS - 1 - __builtin_clz(limbs[top]);
    for (int taken = 0; taken < 128; taken++, position--) {
        uint32_t bit = position < 0 ? 0 : limbs[position / LIMB_BITS] >> position % LIMB_BITS & 1;
        bits = (wide){bits.high << 1 | bits.low >> 63, bits.low << 1 | bit};
    }
    bits.low += round_up; /* no power's low word is all ones */
    return bits;
}

static void compute_powers(void) {
    uint32_t product[LIMBS] = {1};
    for (int power = 0; power <= MAX_POWER; power++) {
        powers[power - MIN_POWER] = leading_bits(product, power > MAX_EXACT_POWER);

        uint64_t carry = 0;
        for (int i = 0; i < LIMBS; i++, carry >>= LIMB_BITS) {
            carry += (uint64_t)product[i] * 10;
            product[i] = (uint32_t)carry;
        }
    }

    uint32_t quotient[LIMBS] = {[LIMBS - 1] = 1U << (LIMB_BITS - 1)};
    for (int power = -1; power >= MIN_POWER; power--) {
        uint64_t remainder = 0;
        for (int i = LIMBS - 1; i >= 0; i--, remainder %= 10) {
            remainder = remainder << LIMB_BITS | quotient[i];
            quotient[i] = (uint32_t)(remainder / 10);
        }
        powers[power - MIN_POWER] = leading_bits(quotient, true);
    }
}

static wide multiply(uint64_t a, uint64_t b) {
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

/* The top 64 bits of the product, made odd if anything was cut off. */
static uint64_t scale(wide power, uint64_t factor) {
    wide product = multiply(power.high, factor);
    uint64_t middle = product.low + multiply(power.low, factor).high;
    return (product.high + (middle < product.low)) | (middle > 1);
}

/* These three hold for every exponent of a double. */
static int floor_log10_pow2(int exponent) {
    return (exponent * 1262611) >> 22;
}

static int floor_log10_three_quarters_pow2(int exponent) {
    return (exponent * 1262611 - 524031) >> 22;
}

static int floor_log2_pow10(int exponent) {
    return (exponent * 1741647) >> 19;
}

/* Picks the integer for an interval whose figures are in quarters. */
static uint64_t pick(uint64_t low, uint64_t middle, uint64_t high) {
    uint64_t below = middle / 4, tens_below = below / 10 * 10;

    if (below >= 10 && low <= tens_below * 4)
        return tens_below;
    if (below >= 10 && (tens_below + 10) * 4 <= high)
        return tens_below + 10;

    bool below_fits = low <= below * 4, above_fits = (below + 1) * 4 <= high;
    if (below_fits != above_fits)
        return below + above_fits;

    uint64_t halfway = below * 4 + 2;
    return below + (middle > halfway || (middle == halfway && below % 2));
}

static decimal shortest(uint64_t fraction, int biased_exponent, int fraction_bits, int bias) {
    uint64_t significand = fraction | (uint64_t)(biased_exponent > 0) << fraction_bits;
    int exponent = (biased_exponent ? biased_exponent : 1) - bias - fraction_bits;

    /* At a power of two, the neighbour below is half as far away as the one above. */
    bool lopsided = !fraction && biased_exponent > 1;
    int tens = lopsided ? floor_log10_three_quarters_pow2(exponent) : floor_log10_pow2(exponent);
    int shift = exponent + floor_log2_pow10(-tens) + 1;

    pthread_once(&powers_once, compute_powers);
    wide power = powers[-tens - MIN_POWER];

    /* A tie reads back as the even neighbour, so an odd number's interval has no ends. */
    uint64_t quarters = significand * 4, open = significand % 2;
    uint64_t low = scale(power, (quarters - 2 + lopsided) << shift) + open;
    uint64_t high = scale(power, (quarters + 2) << shift) - open;

    decimal result = {pick(low, scale(power, quarters << shift), high), tens};
    for (; result.digits % 10 == 0; result.digits /= 10)
        result.exponent++;
    return result;
}

decimal shortest_double(double real) {
    uint64_t bits = load_u64(&real);
    return shortest(bits & ((UINT64_C(1) << 52) - 1), (int)(bits >> 52 & 0x7ff), 52, 1023);
}

decimal shortest_float(float real) {
    uint32_t bits = load_u32(&real);
    return shortest(bits & ((1U << 23) - 1), (int)(bits >> 23 & 0xff), 23, 127);
}
