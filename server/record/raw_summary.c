#include "record/raw_summary.h"

#include "base/text.h"
#include "formats/tfevents/event.h"

enum { MAX_SUMMARY_MEGABYTES = 64, BUDGET_BASE_BYTES = 1 << 20, BUDGET_PER_BYTE = 12 };

/* TensorBoard drops an event whose tag is not UTF-8. */
static bool has_good_tags(const Tf__Summary *message) {
    for (size_t i = 0; i < message->n_value; i++) {
        span tag = span_of_field(message->value[i]->tag);
        if (!tag.size || !text_is_utf8(tag))
            return false;
    }
    return true;
}

Tf__Summary *raw_summary_read(attachment *bytes, arena *memory, buffer *problem) {
    ProtobufCAllocator allocator = event_allocator(memory);
    Tf__Summary *message = NULL;
    buffer packed = {0};

    if (bytes->left > (uint64_t)MAX_SUMMARY_MEGABYTES << 20) {
        buffer_printf(problem, "the summary is over %d MB", MAX_SUMMARY_MEGABYTES);
        return NULL;
    }

    arena_reset(memory, BUDGET_BASE_BYTES + (size_t)bytes->left * BUDGET_PER_BYTE);
    if (attachment_read(bytes, (size_t)bytes->left, &packed))
        message = tf__summary__unpack(&allocator, packed.size, (const uint8_t *)packed.data);
    buffer_free(&packed);

    if (message && has_good_tags(message))
        return message;
    buffer_puts(problem, "the bytes after the line are not a Summary with a tag for each value");
    return NULL;
}
