/* A decoded event, and the decoder that yields it.
 *
 * Everything in an event is borrowed from the record's bytes or from the decoder, until the
 * decoder is used again.
 */
#ifndef FORMATS_TFEVENTS_EVENT_H
#define FORMATS_TFEVENTS_EVENT_H

#include "base/arena.h"
#include "base/number.h"
#include "event.pb-c.h"
#include "sample/extent.h"

/* One value of a summary, as it was written. value.h says what it means. */
typedef struct {
    span tag;
    span plugin;              /* empty if this record names none */
    const Tf__Value *message; /* NULL for a scalar from the fast path, which has the rest instead */
    number scalar;
    const uint8_t *scalar_bytes; /* where it lies in the record */
    bool is_tensor; /* a tensor's meaning depends on its plugin; a simple value's does not */
} event_value;

typedef struct {
    double time;
    int64_t step;
    bool is_start; /* a SessionLog.START */
    const event_value *values;
    size_t value_count;
    const value_extent *extents; /* one for each value, or NULL if none is worth reading alone */
} event;

enum { SESSION_START = 1 }; /* the status of such a SessionLog */

/* A zeroed decoder is ready. */
typedef struct {
    arena memory;
    uint64_t fast_count, general_count; /* how many events went which way */
} event_decoder;

/* Returns false if the bytes are no event, or if `memory.is_spent`. Graphs and the like are events
 * with no values.
 */
bool event_decode(event_decoder *decoder, span bytes, event *decoded);

/* The same, by protobuf-c alone, and with no extents. */
bool event_decode_general(event_decoder *decoder, span bytes, event *decoded);

/* For a value alone: the first gives room for the bytes of its extent, and the second decodes them.
 * Both may return NULL.
 */
uint8_t *event_start_value(event_decoder *decoder, size_t size);
const Tf__Value *event_decode_value(event_decoder *decoder, span bytes);

void event_decoder_free(event_decoder *decoder);

/* Lets protobuf-c unpack into an arena. */
ProtobufCAllocator event_allocator(arena *memory);

/* Room for what is made of a decoded message, or NULL. The decoder's budget has bounded the
 * message, and so it is lifted here.
 */
void *event_allocate(arena *memory, size_t count, size_t size);

/* The fields as spans, in room from event_allocate. */
const span *event_spans(const ProtobufCBinaryData *fields, size_t count, arena *memory);

static inline span span_of_field(ProtobufCBinaryData field) {
    return (span){field.data, field.len};
}

#endif
