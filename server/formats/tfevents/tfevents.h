/* TensorBoard's event files. docs/event-files.md says how they are understood. */
#ifndef FORMATS_TFEVENTS_TFEVENTS_H
#define FORMATS_TFEVENTS_TFEVENTS_H

#include "formats/format.h"

extern const format tfevents_format;

#endif
