#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/path.h"

static int open_regular(const char *path, int flags, struct stat *status) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    if (fd < 0)
        return -1;

    int error = fstat(fd, status) ? errno : S_ISREG(status->st_mode) ? 0 : EINVAL;
    if (!error)
        return fd;
    close(fd);
    errno = error;
    return -1;
}

int file_open_regular(const char *path, struct stat *status) {
    return open_regular(path, 0, status);
}

int file_open_unlinked(const char *path, struct stat *status) {
    return open_regular(path, O_NOFOLLOW, status);
}

void file_cut(int fd, uint64_t size) {
    while (ftruncate(fd, (off_t)size) != 0 && errno == EINTR)
        continue;
}

int folders_make(const char *folder, mode_t mode) {
    char *path = must_format("%s/", folder);
    int error = 0;

    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, mode) != 0 && errno != EEXIST && !error)
            error = errno;
        *slash = '/';
    }
    free(path);
    return error;
}

/* The real path of the folder, or of the nearest one above it that is there. */
static char *resolve_nearest(const char *folder) {
    char *path = must_strdup(folder), *resolved;

    while (!(resolved = realpath(path, NULL)) && strcmp(path, ".") != 0 && strcmp(path, "/") != 0) {
        char *parent = path_parent(path);
        free(path);
        path = parent;
    }
    free(path);
    return resolved;
}

bool folder_is_within_any(const char *folder, const string_list *roots) {
    char *inner = resolve_nearest(folder);
    bool is_within = false;

    for (size_t i = 0; inner && roots && !is_within && i < roots->count; i++) {
        char *outer = realpath(roots->items[i], NULL);
        size_t length = outer && outer[1] ? strlen(outer) : 0;
        is_within = outer && strncmp(inner, outer, length) == 0 &&
                    (inner[length] == '/' || inner[length] == '\0');
        free(outer);
    }
    free(inner);
    return is_within;
}

/* It is beyond POSIX, but macOS and the BSDs have it too. */
mode_t folder_entry_type(const struct dirent *entry) {
#ifdef DTTOIF
    return (mode_t)DTTOIF(entry->d_type);
#else
    (void)entry;
    return 0;
#endif
}
