/* The fewest decimal digits that identify a floating-point number.
 *
 * printf takes ten times as long and prints noise digits, and bulk replies are mostly numbers.
 */
#ifndef BASE_SHORTEST_H
#define BASE_SHORTEST_H

#include <stdint.h>

/* digits * 10^exponent, with no trailing zero in the digits. */
typedef struct {
    uint64_t digits;
    int exponent;
} decimal;

/* The argument is finite and not zero. Its sign is ignored. */
decimal shortest_double(double real);
decimal shortest_float(float real);

#endif
