#include "os/linux/kernel_files.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "base/memory.h"

bool kernel_file_read(const char *path, char *text, size_t capacity) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, text, capacity - 1);

    if (fd >= 0)
        close(fd);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

bool kernel_file_number(const char *path, int base, long long *number) {
    char text[32], *end;

    kernel_file_read(path, text, sizeof text);
    *number = strtoll(text, &end, base);
    return end != text;
}

path_list kernel_files_matching(const char *root, const char *pattern) {
    char *whole = must_format("%s%s", root, pattern);
    path_list paths = {0};
    glob_t found = {0};

    if (glob(whole, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            *list_add(&paths) = must_strdup(found.gl_pathv[i]);
    globfree(&found);
    free(whole);
    return paths;
}

void paths_free(path_list *paths) {
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    list_free(paths);
}
