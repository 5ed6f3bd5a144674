/* A Summary, TensorFlow's message for the values of one event, that the sender has encoded. */
#ifndef RECORD_RAW_SUMMARY_H
#define RECORD_RAW_SUMMARY_H

#include "base/arena.h"
#include "event.pb-c.h"
#include "record/input.h"

/* It lives in `memory`. Returns NULL with the reason in `problem`. */
Tf__Summary *raw_summary_read(attachment *bytes, arena *memory, buffer *problem);

#endif
