/* Reads decimal numbers from text, with exactly the result of strtod, and several times as fast. */
#ifndef BASE_REAL_H
#define BASE_REAL_H

#include "base/bytes.h"

/* Reads the number that the text starts with: a sign, digits with a point, and an exponent, or else
 * NaN, Inf or Infinity in any case. Returns how many bytes that took, or 0 if there is no number.
 */
size_t real_scan(span text, double *real);

#endif
