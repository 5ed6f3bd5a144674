/* Hyperparameters, which writers put in the metadata of values tagged `_hparams_/…`. */
#ifndef TFEVENTS_HPARAMS_H
#define TFEVENTS_HPARAMS_H

#include "base/list.h"
#include "tfevents/event.h"

enum { MAX_HPARAMS_PER_FILE = 10000 };

typedef enum { HPARAM_NULL, HPARAM_NUMBER, HPARAM_TEXT, HPARAM_BOOL } hparam_type;

typedef struct {
    char *name; /* clean text, as is `text` */
    hparam_type type;
    double number; /* 0 or 1 for a bool */
    char *text;
} hparam;

/* Sorted by name, each name once. */
typedef LIST(hparam) hparam_list;

bool hparams_owns_tag(span tag);

/* Sets the hyperparameters that the value holds, if any, and returns how many of them were past the
 * limit. `memory` is the decoder's.
 */
size_t hparams_read(hparam_list *into, const event_value *value, arena *memory);

/* Takes over the entry's strings. */
void hparams_set(hparam_list *list, hparam entry);

/* Copies `from` over `into`. */
void hparams_merge(hparam_list *into, const hparam_list *from);

void hparams_free(hparam_list *list);

#endif
