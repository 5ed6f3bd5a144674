/* A growable array of any type. A zeroed list is empty, and growing moves the items. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

#define LIST_ITEM_SIZE(list) sizeof(__typeof__(*(list)->items))

/* Inserts a zeroed item before `index`, and yields a pointer to it. */
#define list_insert(list, index)                                                                   \
    ((list)->items = list_open_gap((list)->items, &(list)->count, &(list)->capacity,               \
                                   LIST_ITEM_SIZE(list), (index)),                                 \
     &(list)->items[index])

/* Appends a zeroed item, and yields a pointer to it. */
#define list_add(list)                                                                             \
    ((list)->items = list_open_gap((list)->items, &(list)->count, &(list)->capacity,               \
                                   LIST_ITEM_SIZE(list), (list)->count),                           \
     &(list)->items[(list)->count - 1])

#define list_remove(list, index)                                                                   \
    list_close_gap((list)->items, &(list)->count, LIST_ITEM_SIZE(list), (index))

#define list_sort(list, compare)                                                                   \
    list_sort_items((list)->items, (list)->count, LIST_ITEM_SIZE(list), (compare))

/* In a sorted list, finds the first item that is not below the key, and says whether it is equal.
 * `compare` is given the key and an item.
 */
#define list_search(list, key, compare, index)                                                     \
    list_search_items((list)->items, (list)->count, LIST_ITEM_SIZE(list), (key), (compare), (index))

#define list_free(list)                                                                            \
    (free((list)->items), (list)->items = NULL, (list)->count = (list)->capacity = 0)

typedef LIST(const char *) string_list; /* the strings are borrowed */
typedef LIST(char *) path_list;         /* the paths are owned */

/* The result of comparing two numbers, as qsort wants it. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *list_open_gap(void *items, size_t *count, size_t *capacity, size_t item_size, size_t index)
    __attribute__((returns_nonnull));
void list_close_gap(void *items, size_t *count, size_t item_size, size_t index);
void list_sort_items(void *items, size_t count, size_t item_size,
                     int (*compare)(const void *, const void *));
bool list_search_items(const void *items, size_t count, size_t item_size, const void *key,
                       int (*compare)(const void *, const void *), size_t *index);

#endif
