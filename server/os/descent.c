#include "os/descent.h"

static int compare_parents(const void *left, const void *right) {
    return COMPARE(((const descent *)left)->parent, ((const descent *)right)->parent);
}

pid_list descent_find_family(descent_list *all, const process_family *family) {
    pid_list found = {0};

    list_sort(all, compare_parents);
    for (size_t next = 0, index; next <= found.count && next <= all->count; next++) {
        descent key = {next ? found.items[next - 1] : family->root, 0};
        list_search(all, &key, compare_parents, &index);
        for (; index < all->count && all->items[index].parent == key.parent; index++) {
            pid_t child = all->items[index].child;
            if (child != family->skipped[0] && child != family->skipped[1])
                *list_add(&found) = child;
        }
    }
    return found;
}
