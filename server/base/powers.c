#include "base/powers.h"

#include <pthread.h>
#include <stdbool.h>

enum {
    LIMB_BITS = 32,
    LIMBS = 40, /* room for 10^MAX_POWER, and for 2^1279 / 10^-MIN_POWER to keep 128 bits */
    MAX_EXACT_POWER = 55 /* the last for which 5^n fits in 128 bits */
};

/* Written once, before any use. */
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

const wide *powers_of_ten(void) {
    static _Thread_local bool are_ready; /* spares a call for each number that is read */

    if (!are_ready)
        pthread_once(&powers_once, compute_powers);
    are_ready = true;
    return powers - MIN_POWER;
}
