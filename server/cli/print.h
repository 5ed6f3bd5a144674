/* Standard output, for bodies that hold names from the logs. */
#ifndef CLI_PRINT_H
#define CLI_PRINT_H

#include "base/bytes.h"

/* A file or a pipe gets the bytes as they are. A terminal would obey control characters, so there
 * all but newlines are spelled as in JSON.
 */
void print_body(span bytes);

#endif
