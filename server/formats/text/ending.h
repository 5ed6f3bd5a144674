/* How a training ended, as far as the end of its console output shows. */
#ifndef FORMATS_TEXT_ENDING_H
#define FORMATS_TEXT_ENDING_H

#include "base/bytes.h"
#include "sample/outcome.h"

enum { ENDING_BYTES = 64 << 10 }; /* how much of a log's end is worth a look */

/* Looks for a traceback or a kill that no training follows. If there is one, it fills in `found`,
 * which the caller frees. The time is left unknown.
 *
 * A last line with no newline may be half written, and ends nothing: append a newline once the file
 * is quiet.
 */
bool ending_find(span last_bytes, outcome *found);

#endif
