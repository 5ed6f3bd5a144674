#include "sample/hparam.h"

#include <string.h>

#include "base/bytes.h"
#include "base/memory.h"

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const hparam *)entry)->name);
}

void hparams_set(hparam_list *list, hparam entry) {
    size_t index;

    if (list_search(list, entry.name, compare_name, &index)) {
        free(list->items[index].name);
        free(list->items[index].text);
        list->items[index] = entry;
    } else {
        *list_insert(list, index) = entry;
    }
}

const hparam *hparams_find(const hparam_list *list, const char *name) {
    size_t index;
    return list_search(list, name, compare_name, &index) ? &list->items[index] : NULL;
}

static bool are_equal(const hparam *a, const hparam *b) {
    return a->type == b->type && load_u64(&a->number) == load_u64(&b->number) &&
           strcmp(a->name, b->name) == 0 && (!a->text || strcmp(a->text, b->text) == 0);
}

bool hparams_equal(const hparam_list *a, const hparam_list *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++) {
        if (!are_equal(&a->items[i], &b->items[i]))
            return false;
    }
    return a->count == b->count;
}

size_t hparams_count_conflicts(const hparam_list *a, const hparam_list *b) {
    size_t count = 0;

    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        int order = strcmp(a->items[i].name, b->items[j].name);
        count += !order && !are_equal(&a->items[i], &b->items[j]);
        i += order <= 0;
        j += order >= 0;
    }
    return count;
}

void hparams_merge(hparam_list *into, const hparam_list *from) {
    for (size_t i = 0; i < from->count; i++) {
        hparam copy = from->items[i];
        copy.name = must_strdup(copy.name);
        copy.text = copy.text ? must_strdup(copy.text) : NULL;
        hparams_set(into, copy);
    }
}

void hparams_free(hparam_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].text);
    }
    list_free(list);
}
