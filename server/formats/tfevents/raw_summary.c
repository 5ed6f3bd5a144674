#include "formats/tfevents/raw_summary.h"

#include "base/text.h"
#include "formats/tfevents/event.h"

enum { BUDGET_BASE_BYTES = 1 << 20, BUDGET_PER_BYTE = 12 };

/* TensorBoard drops an event whose tag is not UTF-8. */
static bool has_good_tags(const Tf__Summary *message) {
    for (size_t i = 0; i < message->n_value; i++) {
        span tag = span_of_field(message->value[i]->tag);
        if (!tag.size || !text_is_utf8(tag))
            return false;
    }
    return true;
}

raw_summary *raw_summary_unpack(span packed, arena *memory) {
    ProtobufCAllocator allocator = event_allocator(memory);

    arena_reset(memory, BUDGET_BASE_BYTES + packed.size * BUDGET_PER_BYTE);
    Tf__Summary *message = tf__summary__unpack(&allocator, packed.size, packed.data);
    return message && has_good_tags(message) ? message : NULL;
}
