/* Hyperparameters, which writers put in the metadata of values tagged `_hparams_/…`. */
#ifndef FORMATS_TFEVENTS_HPARAMS_H
#define FORMATS_TFEVENTS_HPARAMS_H

#include "formats/tfevents/event.h"
#include "sample/hparam.h"

bool hparams_owns_tag(span tag);

/* Sets the hyperparameters that the value holds, if any, and returns how many of them were past the
 * limit. `memory` is the decoder's.
 */
size_t hparams_read(hparam_list *into, const event_value *value, arena *memory);

/* The same for the text `args`, in which Hugging Face's Trainer logs its settings as JSON. It takes
 * nothing from any other value.
 */
size_t hparams_read_args(hparam_list *into, const event_value *value);

#endif
