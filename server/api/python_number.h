/* Numbers as Python prints them, and so as TensorBoard's replies have them. */
#ifndef API_PYTHON_NUMBER_H
#define API_PYTHON_NUMBER_H

#include "base/number.h"

/* Appends what `repr` gives: `1.0`, `1e-05`, `nan`, `-inf`. A float32 is widened first, so 0.1 is
 * `0.10000000149011612`.
 */
void python_number_print(buffer *out, number value);

#endif
