#include "os/files.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/memory.h"
#include "os/stamp.h"

/* POSIX's locks belong to a whole process, so its threads keep each other out with this list. A
 * lock also ends early if another thread closes the same file. The cache's checksums catch what two
 * processes may then write over each other.
 */
static LIST(identity) locked_files;
static pthread_mutex_t locked_files_lock = PTHREAD_MUTEX_INITIALIZER;

int file_open_nameless(const char *folder) {
    char *path = must_format("%s/.tailboard-XXXXXX", folder);
    int fd = mkstemp(path);

    if (fd >= 0) {
        fcntl(fd, F_SETFD, FD_CLOEXEC);
        unlink(path);
    }
    free(path);
    return fd;
}

int file_open_in_memory(void) {
    const char *chosen = getenv("TMPDIR");
    int fd = chosen && *chosen ? file_open_nameless(chosen) : -1;

    return fd >= 0 ? fd : file_open_nameless("/tmp");
}

static bool set_lock(int fd, short type) {
    return fcntl(fd, F_SETLK, &(struct flock){.l_type = type, .l_whence = SEEK_SET}) == 0;
}

/* Returns the list's count if the file is not in it. */
static size_t find_locked(identity file) {
    size_t index = 0;

    while (index < locked_files.count && !identity_equal(locked_files.items[index], file))
        index++;
    return index;
}

bool file_try_lock(int fd) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;

    identity file = stamp_of(&status).id;
    pthread_mutex_lock(&locked_files_lock);
    bool is_ours = find_locked(file) == locked_files.count && set_lock(fd, F_WRLCK);
    if (is_ours)
        *list_add(&locked_files) = file;
    pthread_mutex_unlock(&locked_files_lock);
    return is_ours;
}

void file_unlock(int fd) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return;

    pthread_mutex_lock(&locked_files_lock);
    set_lock(fd, F_UNLCK);
    size_t index = find_locked(stamp_of(&status).id);
    if (index < locked_files.count)
        locked_files.items[index] = locked_files.items[--locked_files.count];
    pthread_mutex_unlock(&locked_files_lock);
}

bool folder_is_on_disk(const char *folder) {
    return access(folder, F_OK) == 0;
}

bool pipe_open(int ends[2]) {
    return descriptor_pipe(ends);
}

void pipe_enlarge(int fd) {
    (void)fd;
}
