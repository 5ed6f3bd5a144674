/* A second thread for one file. It reads and verifies records while the first decodes them, which
 * is about half of the work.
 */
#ifndef FORMATS_TFEVENTS_LOOKAHEAD_H
#define FORMATS_TFEVENTS_LOOKAHEAD_H

#include "base/bytes.h"

typedef struct lookahead lookahead;

/* A record must start at `offset`. Returns NULL if there is no thread or no memory for it. */
lookahead *lookahead_start(int fd, uint64_t offset, uint64_t end);

/* The next records, whole and intact, with RECORD_PADDING after them. They are borrowed until the
 * next call. There are none once it has come near the end, or to anything unusual: damage, an
 * error or a large record. Those are left to the caller.
 */
span lookahead_next(lookahead *ahead);

/* Call it once lookahead_next has given none. */
void lookahead_finish(lookahead *ahead);

#endif
