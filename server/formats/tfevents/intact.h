/* Verifies many records at once. In a loop of its own that takes a few cycles for each. */
#ifndef FORMATS_TFEVENTS_INTACT_H
#define FORMATS_TFEVENTS_INTACT_H

#include "base/bytes.h"

/* The whole records at the front of `bytes` whose checksums hold. It may read RECORD_PADDING. */
span intact_records(span bytes);

#endif
