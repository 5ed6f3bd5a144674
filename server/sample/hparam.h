/* A run's hyperparameters. */
#ifndef SAMPLE_HPARAM_H
#define SAMPLE_HPARAM_H

#include "base/list.h"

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

/* Takes over the entry's strings. */
void hparams_set(hparam_list *list, hparam entry);

/* NULL if there is none of that name. */
const hparam *hparams_find(const hparam_list *list, const char *name);

bool hparams_equal(const hparam_list *a, const hparam_list *b);

/* How many names they give different values. */
size_t hparams_count_conflicts(const hparam_list *a, const hparam_list *b);

/* Copies `from` over `into`. */
void hparams_merge(hparam_list *into, const hparam_list *from);

void hparams_free(hparam_list *list);

#endif
