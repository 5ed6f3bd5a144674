#include "base/path.h"

#include "base/buffer.h"
#include "base/memory.h"

char *path_join(const char *folder, const char *name) {
    buffer path = {0};

    buffer_puts(&path, folder);
    if (strcmp(path_last_name(folder), ".") == 0)
        path.size--;
    if (path.size && path.data[path.size - 1] != '/')
        buffer_putc(&path, '/');
    buffer_puts(&path, name);
    return buffer_take(&path);
}

char *path_parent(const char *path) {
    size_t length = strlen(path);

    while (length > 1 && path[length - 1] == '/')
        length--;
    while (length && path[length - 1] != '/')
        length--;
    return length ? must_format("%.*s", (int)(length > 1 ? length - 1 : 1), path)
                  : must_strdup(".");
}

const char *path_last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
