#include "base/label.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

label *label_new(const char *text) {
    size_t size = strlen(text) + 1;
    label *name = must_alloc(sizeof *name + size);

    atomic_init(&name->references, 1);
    memcpy(name->text, text, size);
    return name;
}

label *label_retain(label *name) {
    if (name)
        atomic_fetch_add_explicit(&name->references, 1, memory_order_relaxed);
    return name;
}

void label_release(label *name) {
    if (name && atomic_fetch_sub(&name->references, 1) == 1)
        free(name);
}
