#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/memory.h"

enum { PIPE_BYTES = 1 << 20 }; /* the most that Linux lets anyone ask for, by default */

/* The file systems that lie in memory. musl has no <linux/magic.h>. */
static const uint32_t TMPFS = 0x01021994, RAMFS = 0x858458f6;

int file_open_nameless(const char *folder) {
    int fd = open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return fd;

    char *path = must_format("%s/.tailboard-XXXXXX", folder);
    fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    free(path);
    return fd;
}

int file_open_in_memory(void) {
    return memfd_create("tailboard", MFD_CLOEXEC);
}

bool file_try_lock(int fd) {
    return flock(fd, LOCK_EX | LOCK_NB) == 0;
}

void file_unlock(int fd) {
    flock(fd, LOCK_UN);
}

bool folder_is_on_disk(const char *folder) {
    struct statfs volume;

    return statfs(folder, &volume) == 0 && (uint32_t)volume.f_type != TMPFS &&
           (uint32_t)volume.f_type != RAMFS;
}

bool pipe_open(int ends[2]) {
    return pipe2(ends, O_CLOEXEC) == 0;
}

void pipe_enlarge(int fd) {
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
}
