#include "formats/tfevents/ingest.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/tfevents/hparams.h"
#include "formats/tfevents/job_texts.h"
#include "formats/tfevents/value.h"

enum { MAX_SHOWN = 200 }; /* bytes of a plugin's name */

static char *describe_plugin(span name) {
    char *clean = text_clean((span){name.data, name.size < MAX_SHOWN ? name.size : MAX_SHOWN});
    char *detail = must_format("data for TensorBoard's \"%s\" plugin", clean);

    free(clean);
    return detail;
}

/* A plugin's name declares a kind. A writer may give it on a tag's first record alone. */
static void note_plugin(sink *into, tag_state *tag, const event_value *value) {
    if (!value->plugin.size) {
        if (value_is_tensor(value))
            sink_borrow_kind(into, tag);
        return;
    }

    sink_declare_kind(into, tag, value_kind_of_plugin(value->plugin));
    if (value_kind_is_opaque(tag->declared) && !tag->detail)
        tag->detail = describe_plugin(value->plugin);
}

static void add_value(sink *into, batch *points, const event *decoded, size_t index,
                      uint64_t offset) {
    const event_value *value = &decoded->values[index];
    tag_state *tag = sink_find_tag(into, value->tag, offset);
    if (!tag)
        return;

    note_plugin(into, tag, value);
    sample meaning = value_sample(value, tag->declared);
    if (meaning.kind == KIND_TEXT)
        sink_skip_hparams(into, offset, hparams_read_args(&into->facts.hparams, value));
    if (value_kind_is_opaque(meaning.kind) && !meaning.detail)
        meaning.detail = tag->detail ? tag->detail : "data for a plugin that another file names";
    if (decoded->extents)
        meaning.within = decoded->extents[index];
    sink_add(into, points, tag, &meaning, (moment){decoded->step, decoded->time}, offset, index);
}

static bool take_job_text(sink *into, const event_value *value, double time, uint64_t offset) {
    if (!value->message || !value_is_tensor(value) || !job_texts_owns_tag(value->tag))
        return false;

    const Tf__Tensor *strings = value->message->tensor;
    return strings->n_string_val == 1 &&
           job_texts_read(into, value->tag, span_of_field(strings->string_val[0]), time, offset);
}

bool ingest_event(sink *into, batch *points, const event *decoded, uint64_t offset, arena *memory) {
    bool is_whole = true;

    sink_note_time(into, decoded->time, offset);
    if (decoded->is_start)
        sink_note_start(into, (moment){decoded->step, decoded->time});

    for (size_t i = 0; i < decoded->value_count; i++) {
        const event_value *value = &decoded->values[i];
        if (hparams_owns_tag(value->tag)) {
            sink_skip_hparams(into, offset, hparams_read(&into->facts.hparams, value, memory));
            is_whole = !memory->is_spent;
        } else if (!take_job_text(into, value, decoded->time, offset)) {
            add_value(into, points, decoded, i, offset);
        }
    }
    return is_whole;
}

track *ingest_destination(sink *into, const event_value *value) {
    tag_state *tag =
        value->tag.size <= MAX_TAG_BYTES ? tags_find(&into->tags, value->tag, false) : NULL;

    return tag && value_is_plain_scalar(value, tag->declared) ? sink_scalar_track(into, tag) : NULL;
}
