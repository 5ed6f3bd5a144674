#include "base/list.h"

#include <string.h>

#include "base/memory.h"

void *list_open_gap(void *items, size_t *count, size_t *capacity, size_t item_size, size_t index) {
    if (*count == *capacity) {
        /* A sweep has tens of thousands of lists of one item, so start from one. */
        *capacity = *capacity ? *capacity * 2 : 1;
        items = must_realloc(items, *capacity * item_size);
    }

    char *gap = (char *)items + index * item_size;
    if (index < *count)
        memmove(gap + item_size, gap, (*count - index) * item_size);
    memset(gap, 0, item_size);
    ++*count;
    return items;
}

void list_close_gap(void *items, size_t *count, size_t item_size, size_t index) {
    char *gap = (char *)items + index * item_size;

    --*count;
    memmove(gap, gap + item_size, (*count - index) * item_size);
}

void list_sort_items(void *items, size_t count, size_t item_size,
                     int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, item_size, compare);
}

bool list_search_items(const void *items, size_t count, size_t item_size, const void *key,
                       int (*compare)(const void *, const void *), size_t *index) {
    size_t low = 0, high = count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare(key, (const char *)items + middle * item_size) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    return low < count && compare(key, (const char *)items + low * item_size) == 0;
}
