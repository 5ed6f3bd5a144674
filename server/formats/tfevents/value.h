/* What a summary's value means.
 *
 * `declared` is the kind that the tag's plugin stands for, or KIND_UNKNOWN if it has none.
 */
#ifndef FORMATS_TFEVENTS_VALUE_H
#define FORMATS_TFEVENTS_VALUE_H

#include "formats/format.h"
#include "formats/tfevents/event.h"

/* KIND_OTHER for a plugin whose data is not understood. */
sample_kind value_kind_of_plugin(span name);

/* Whether a plugin's tensors are of its kind whatever they hold. Loading does not look into them.
 */
static inline bool value_kind_is_opaque(sample_kind kind) {
    return kind == KIND_AUDIO || kind == KIND_PR_CURVE || kind == KIND_LAYOUT || kind == KIND_OTHER;
}

static inline bool value_is_tensor(const event_value *value) {
    return value->message ? value->message->data_case == TF__VALUE__DATA_TENSOR : value->is_tensor;
}

/* Whether the value is simply the scalar in `value->scalar`. */
static inline bool value_is_plain_scalar(const event_value *value, sample_kind declared) {
    return !value->message && (!value->is_tensor || !value_kind_is_opaque(declared));
}

/* An opaque kind has no detail if its plugin is all that there is to say. */
sample value_sample(const event_value *value, sample_kind declared);

/* The contents of a value of the given kind. They borrow from the message and from `memory`. */
contents_status value_contents(const Tf__Value *message, sample_kind kind, arena *memory,
                               contents *read);

#endif
