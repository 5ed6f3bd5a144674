/* Hands a decoded event to the sink. */
#ifndef FORMATS_TFEVENTS_INGEST_H
#define FORMATS_TFEVENTS_INGEST_H

#include "formats/tfevents/event.h"
#include "load/sink.h"

/* `memory` is that of the decoder which yielded the event. Returns false if it ran out. */
bool ingest_event(sink *into, batch *points, const event *decoded, uint64_t offset, arena *memory);

/* Where a scalar of the event just ingested went, if the same would go there again; else NULL. */
track *ingest_destination(sink *into, const event_value *value);

#endif
