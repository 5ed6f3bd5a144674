/* Raffaello Giulietti's Schubfach method.
 *
 * A binary number stands for an interval of reals. Scale that interval by the power of ten that
 * makes it between 1 and 10 wide. It then holds at most one multiple of ten, which is the answer
 * if it is there, and at least one integer, of which the nearest is the answer otherwise.
 */
#include "base/shortest.h"

#include "base/bytes.h"
#include "base/powers.h"

/* The top 64 bits of the product, made odd if anything was cut off. */
static uint64_t scale(wide power, uint64_t factor) {
    wide product = wide_multiply(power.high, factor);
    uint64_t middle = product.low + wide_multiply(power.low, factor).high;
    return (product.high + (middle < product.low)) | (middle > 1);
}

/* These two hold for every exponent of a double. */
static int floor_log10_pow2(int exponent) {
    return (exponent * 1262611) >> 22;
}

static int floor_log10_three_quarters_pow2(int exponent) {
    return (exponent * 1262611 - 524031) >> 22;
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

    wide power = powers_of_ten()[-tens];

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
