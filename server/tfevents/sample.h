/* What a summary's value means: its kind, and the figures that the store keeps of it. */
#ifndef TFEVENTS_SAMPLE_H
#define TFEVENTS_SAMPLE_H

#include "tfevents/event.h"
#include "tfevents/histogram.h"

typedef enum {
    KIND_SCALAR,
    KIND_HISTOGRAM,
    KIND_TENSOR,
    KIND_TEXT,
    KIND_IMAGE,
    KIND_OTHER,
    KIND_COUNT
} sample_kind;

typedef enum {
    PLUGIN_NONE,
    PLUGIN_SCALARS,
    PLUGIN_HISTOGRAMS,
    PLUGIN_TEXT,
    PLUGIN_IMAGES,
    PLUGIN_FOREIGN
} plugin_id;

typedef struct {
    sample_kind kind;
    bool nonfinite; /* it is, or holds, a non-finite number */
    number value;   /* of a scalar; a tensor has only the type, for its min and max */
    tally figures;  /* of a histogram or a tensor; images have only the count */
    uint32_t width; /* of images */
    uint32_t height;
    const char *reason; /* what an `other` is, or NULL if it is a foreign plugin's data */
} sample;

const char *sample_kind_name(sample_kind kind);
plugin_id sample_plugin(span name);

/* `plugin` is the one that the tag last named in its file. */
void sample_from_value(const event_value *value, plugin_id plugin, sample *meaning);

/* Whether the value is simply the scalar in `value->scalar`. Spares hot loops the above. */
static inline bool sample_is_plain_scalar(const event_value *value, plugin_id plugin) {
    return !value->message && (!value->is_tensor || plugin != PLUGIN_FOREIGN);
}

/* The contents of a value of the given kind. Each returns false if it has no such contents. */
bool sample_histogram(const Tf__Value *message, sample_kind kind, histogram *built);
bool sample_image(const Tf__Value *message, size_t index, span *encoded);

#endif
