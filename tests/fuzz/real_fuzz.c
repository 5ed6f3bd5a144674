/* The input is text, of which real_scan must take the same bytes as strtod, to the same result. */
#include <math.h>
#include <stdlib.h>

#include "base/real.h"
#include "support.h"

/* Only strtod takes blanks before a number, hexadecimal, and a NaN with a payload in brackets. */
static char *text_for_strtod(span text) {
    char *copy = text_of(text);

    copy[strcspn(copy, " \t\n\v\f\rxX(")] = '\0';
    return copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_for_strtod((span){data, size}), *end;
    double expected = strtod(text, &end), found = 0;
    size_t taken = real_scan((span){data, size}, &found);

    require(taken == (size_t)(end - text));
    require(!taken || (isnan(expected) ? isnan(found) : load_u64(&found) == load_u64(&expected)));
    free(text);
    return 0;
}
