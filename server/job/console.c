#include "job/console.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/thread.h"
#include "job/job_record.h"
#include "os/files.h"

enum { MAX_BYTES = 16 << 20, BLOCK_BYTES = 64 << 10, PATIENCE_MS = 500 };

static const double FLUSH_S = 2, FLUSH_TICK_S = 0.002;

struct console {
    char *folder;
    int queue[2];
    uint64_t queued;
    _Atomic uint64_t dealt_with;
    bool is_stalled; /* so that a disk that hangs is waited for only once */

    /* The thread's alone. */
    char *path;
    int fd;
    uint64_t size;
    bool has_warned;
    uint8_t block[BLOCK_BYTES];
};

static void warn(console *kept, int error) {
    if (!kept->has_warned)
        log_message("cannot keep the job's output in %s: %s; the job goes on", kept->path,
                    strerror(error));
    kept->has_warned = true;
}

/* False only if another process has it. Some file systems have no locks. */
static bool claim(int fd) {
    struct flock all = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_SETLK, &all) == 0 || (errno != EAGAIN && errno != EACCES);
}

/* A file that is not the user's own could be read by its owner. Returns 0, or an errno. */
static int open_file(console *kept, const char *name) {
    struct stat status = {0};

    free(kept->path);
    kept->path = path_join(kept->folder, name);
    kept->fd = open(kept->path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                    S_IRUSR | S_IWUSR);

    int error = kept->fd < 0 || fstat(kept->fd, &status) != 0 ? errno : 0;
    if (!error && status.st_size > 0 && status.st_uid != geteuid())
        error = EPERM;
    if (!error && (!S_ISREG(status.st_mode) || !claim(kept->fd)))
        error = EBUSY;
    if (error) {
        descriptor_close(&kept->fd);
        return error;
    }
    fchmod(kept->fd, S_IRUSR | S_IWUSR);
    kept->size = (uint64_t)status.st_size;
    return 0;
}

/* The relay's parent is `tailboard run`, whose id is in the name of the record too. */
static void begin(console *kept) {
    char *own = must_format("%.*s.%d.log", (int)(strlen(CONSOLE_FILE_NAME) - strlen(".log")),
                            CONSOLE_FILE_NAME, (int)getppid());
    int error = open_file(kept, CONSOLE_FILE_NAME) ? open_file(kept, own) : 0;
    char last = '\n';

    if (error)
        warn(kept, error);
    else if (kept->size && pread(kept->fd, &last, 1, (off_t)kept->size - 1) == 1 && last != '\n')
        kept->size += write(kept->fd, "\n", 1) == 1;
    free(own);
}

/* From the first whole line on. Returns 0, or an errno. */
static int copy_last_half(console *kept, int to_fd, uint64_t *size) {
    int error = 0;
    ssize_t got = 0;

    off_t from = kept->size > MAX_BYTES / 2 ? (off_t)kept->size - MAX_BYTES / 2 : 0;

    for (off_t at = from; !error && (got = pread(kept->fd, kept->block, BLOCK_BYTES, at)) > 0;
         at += got) {
        span bytes = {kept->block, (size_t)got};
        const uint8_t *feed = *size || !from ? NULL : memchr(bytes.data, '\n', bytes.size - 1);
        bytes = span_after(bytes, feed ? (size_t)(feed + 1 - bytes.data) : 0);
        error = descriptor_write(to_fd, bytes);
        *size += bytes.size;
    }
    return got < 0 ? errno : error;
}

/* Puts the end of the file under the file's name. Returns false if it cannot. */
static bool renew(console *kept) {
    char *copy_path = path_join(kept->folder, ".tailboard-console.XXXXXX");
    uint64_t size = 0;
    int fd = mkstemp(copy_path);
    bool is_done = fd >= 0 && claim(fd) && copy_last_half(kept, fd, &size) == 0 &&
                   rename(copy_path, kept->path) == 0;

    if (fd >= 0 && !is_done)
        unlink(copy_path);
    if (fd >= 0)
        close(is_done ? kept->fd : fd);
    kept->fd = is_done ? fd : kept->fd;
    kept->size = is_done ? size : kept->size;
    free(copy_path);
    return is_done;
}

/* Many trainings begin by clearing their folder. If a full file has no room for a copy, all of it
 * goes. */
static void look_after(console *kept) {
    struct stat status;
    bool is_full = kept->size + BLOCK_BYTES > MAX_BYTES;
    bool is_removed = fstat(kept->fd, &status) == 0 && !status.st_nlink;

    if (!(is_full || is_removed) || renew(kept) || !is_full)
        return;

    kept->size = 0;
    if (ftruncate(kept->fd, 0) != 0 || lseek(kept->fd, 0, SEEK_SET) != 0)
        descriptor_close(&kept->fd);
}

static void *keep(void *argument) {
    console *kept = argument;

    begin(kept);
    for (ssize_t got; (got = read(kept->queue[0], kept->block, BLOCK_BYTES)) > 0;) {
        int error = kept->fd < 0 ? 0 : descriptor_write(kept->fd, (span){kept->block, (size_t)got});
        if (error)
            warn(kept, error);
        else
            kept->size += (uint64_t)got;

        if (kept->fd >= 0)
            look_after(kept);
        kept->dealt_with += (uint64_t)got;
    }
    return NULL;
}

console *console_open(const char *folder) {
    console *kept = must_zalloc(1, sizeof *kept);
    pthread_t thread;

    kept->folder = must_strdup(folder);
    if (!descriptor_pipe(kept->queue)) {
        log_message("cannot keep the job's output: %s", strerror(errno));
    } else if (thread_start(&thread, keep, kept)) {
        pipe_enlarge(kept->queue[1]);
        fcntl(kept->queue[1], F_SETFL, O_NONBLOCK);
        pthread_detach(thread);
        return kept;
    }
    descriptor_close(&kept->queue[0]);
    descriptor_close(&kept->queue[1]);
    free(kept->folder);
    free(kept);
    return NULL;
}

void console_add(console *kept, span bytes) {
    while (kept && bytes.size) {
        struct pollfd room = {.fd = kept->queue[1], .events = POLLOUT};
        ssize_t written = write(kept->queue[1], bytes.data, bytes.size);

        if (written > 0) {
            kept->queued += (uint64_t)written;
            kept->is_stalled = false;
            bytes = span_after(bytes, (size_t)written);
        } else if (errno != EAGAIN || kept->is_stalled || poll(&room, 1, PATIENCE_MS) <= 0) {
            kept->is_stalled = true;
            return;
        }
    }
}

void console_flush(console *kept) {
    double deadline_s = clock_monotonic_s() + FLUSH_S;

    while (kept && kept->dealt_with < kept->queued && clock_monotonic_s() < deadline_s)
        clock_sleep(FLUSH_TICK_S);
}
