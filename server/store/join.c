#include "store/join.h"

void joins_free(join_list *joins) {
    if (!joins)
        return;

    for (size_t i = 0; i < joins->count; i++) {
        chunk_list *chunks = &joins->items[i].chunks;
        for (size_t c = 0; c < chunks->count; c++)
            chunk_release(chunks->items[c]);
        list_free(chunks);
    }
    list_free(joins);
    free(joins);
}
