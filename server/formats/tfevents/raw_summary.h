/* A Summary, TensorFlow's message for the values of one event, that another program has encoded. */
#ifndef FORMATS_TFEVENTS_RAW_SUMMARY_H
#define FORMATS_TFEVENTS_RAW_SUMMARY_H

#include "base/arena.h"
#include "base/bytes.h"
#include "event.pb-c.h"

typedef Tf__Summary raw_summary;

/* It lives in `memory`, which is reset. NULL unless it is one, with a tag for each value. */
raw_summary *raw_summary_unpack(span packed, arena *memory);

#endif
