#include "cache/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/path.h"
#include "os/files.h"
#include "os/stamp.h"

enum { KEY_DIGITS = 16, MAX_DESCRIPTORS = 1024 };

static const char ENTRY_SUFFIX[] = ".tailboard-cache";

/* Entries that were used since this process began are spared, or logs that are too large for the
 * cache would push each other out at every start. A server spares them for an hour.
 */
static const double SPARED_S = 3600, FILE_CLOCK_LAG_S = 0.02;
static const double FORGOTTEN_S = 30 * 86400;

/* How long a count of the folder is trusted, while others may write there too. */
static const double COUNT_HOLDS_S = 10;

/* The disk may be the one for the training's checkpoints, so this much of it is left free. */
static const double FREE_SHARE = 0.05, ENOUGH_FREE_BYTES = 1e9;

struct cache {
    char *folder;
    bool is_in_public_place; /* where anyone could have made it first */
    const cache_options *options;
    const string_list *logdirs;
    double began;
    atomic_int descriptors_left;

    pthread_mutex_t lock; /* guards the rest, and is taken alone */
    bool is_checked, is_usable, is_writable;
    double counted_s;
    uint64_t sure_room_bytes; /* may be taken without counting again */
    uint64_t refused_bytes;   /* were not to be had at that count, or 0 */
};

/* Under `sudo -E`. What root made there would be closed to the home's owner. */
static bool is_borrowed_home(const char *home) {
    struct stat status;
    return geteuid() == 0 && stat(home, &status) == 0 && status.st_uid != 0;
}

/* NULL for a process with no home of its own, as a web server starts them. */
static char *folder_at_home(void) {
    const char *shared = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_home = home && home[0] == '/', is_borrowed = has_home && is_borrowed_home(home);

    if (shared && shared[0] == '/' &&
        !(is_borrowed && span_starts_with(span_of(shared), span_of(home))))
        return path_join(shared, "tailboard");
    return has_home && !is_borrowed ? path_join(home, ".cache/tailboard") : NULL;
}

cache *cache_new(const cache_options *options, const string_list *logdirs) {
    if (options->is_off)
        return NULL;

    cache *kept = must_zalloc(1, sizeof *kept);
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    kept->folder = options->folder ? must_strdup(options->folder) : folder_at_home();
    kept->is_in_public_place = !kept->folder;
    if (!kept->folder)
        kept->folder = must_format("/var/tmp/tailboard-cache-%ju", (uintmax_t)geteuid());
    kept->options = options;
    kept->logdirs = logdirs;
    kept->began = clock_wall_s() - FILE_CLOCK_LAG_S;
    atomic_init(&kept->descriptors_left,
                files.rlim_cur / 8 < MAX_DESCRIPTORS ? (int)(files.rlim_cur / 8) : MAX_DESCRIPTORS);
    pthread_mutex_init(&kept->lock, NULL);
    return kept;
}

/* Returns 0, or an errno. */
static int make_writable(const char *folder) {
    char *inside = path_join(folder, ".");
    int made = folders_make(folder, S_IRWXU), error = access(inside, W_OK | X_OK) == 0 ? 0 : errno;

    free(inside);
    return error && made ? made : error;
}

static bool is_private_folder(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IRWXG | S_IRWXO));
}

/* Only someone who has named the folder is told of its faults. Others never asked for a cache. */
static void check_folder(cache *kept) {
    pthread_mutex_lock(&kept->lock);
    if (!kept->is_checked) {
        kept->is_checked = true;
        kept->is_usable = !folder_is_within_any(kept->folder, kept->logdirs);

        int error = kept->is_usable ? make_writable(kept->folder) : 0;
        kept->is_usable &= !kept->is_in_public_place || is_private_folder(kept->folder);
        kept->is_writable = kept->is_usable && !error;
        if (kept->options->folder && !kept->is_usable)
            log_message("--cache-dir %s is among the logs, where tailboard never writes; going on "
                        "without a cache",
                        kept->folder);
        else if (kept->options->folder && error)
            log_message("cannot write in --cache-dir %s: %s; nothing new is cached", kept->folder,
                        strerror(error));
    }
    pthread_mutex_unlock(&kept->lock);
}

bool cache_is_eager(const cache *kept) {
    return kept->options->is_eager;
}

bool cache_is_usable(cache *kept) {
    check_folder(kept);
    return kept->is_usable;
}

bool cache_is_writable(cache *kept) {
    check_folder(kept);
    return kept->is_writable;
}

static char *entry_path(const cache *kept, uint64_t key) {
    return must_format("%s/%0*" PRIx64 "%s", kept->folder, KEY_DIGITS, key, ENTRY_SUFFIX);
}

static bool is_own(const struct stat *status) {
    return S_ISREG(status->st_mode) && status->st_uid == geteuid();
}

int cache_open_entry(const cache *kept, uint64_t key) {
    const int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    char *path = entry_path(kept, key);
    int fd = open(path, O_RDWR | flags);
    struct stat status;

    if (fd < 0 && errno != ENOENT)
        fd = open(path, O_RDONLY | flags);
    free(path);
    if (fd < 0 ||
        (fstat(fd, &status) == 0 && is_own(&status) && !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return fd;
    close(fd);
    return -1;
}

int cache_create_entry(const cache *kept, uint64_t key) {
    const int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    char *path = entry_path(kept, key);

    unlink(path);
    int fd = open(path, flags, S_IRUSR | S_IWUSR);
    if (fd < 0 && errno == ENOENT && !kept->is_in_public_place && make_writable(kept->folder) == 0)
        fd = open(path, flags, S_IRUSR | S_IWUSR);
    free(path);
    return fd;
}

void cache_remove_entry(const cache *kept, uint64_t key, int fd) {
    char *path = entry_path(kept, key);
    struct stat opened, named;

    if (fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_ino == named.st_ino)
        unlink(path);
    free(path);
}

typedef struct {
    char name[KEY_DIGITS + sizeof ENTRY_SUFFIX];
    double used;
    uint64_t size;
} listed_entry;

typedef LIST(listed_entry) entry_list;

static int compare_by_use(const void *left, const void *right) {
    return COMPARE(((const listed_entry *)left)->used, ((const listed_entry *)right)->used);
}

/* The folder may hold other files too. They are never counted or touched. */
static entry_list list_entries(DIR *folder) {
    entry_list found = {0};
    struct stat status;

    for (struct dirent *each; (each = readdir(folder));) {
        if (strspn(each->d_name, "0123456789abcdef") != KEY_DIGITS ||
            strcmp(each->d_name + KEY_DIGITS, ENTRY_SUFFIX) != 0 ||
            fstatat(dirfd(folder), each->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !is_own(&status))
            continue;

        stamp seen = stamp_of(&status);
        listed_entry *added = list_add(&found);
        memcpy(added->name, each->d_name, sizeof added->name);
        added->used = stamp_modified_time(&seen);
        added->size = seen.size;
    }
    list_sort(&found, compare_by_use);
    return found;
}

static uint64_t limit_of(const cache *kept) {
    return kept->options->limit_bytes ? kept->options->limit_bytes : DEFAULT_CACHE_BYTES;
}

/* Removes entries that were last used before `spared_from`, the oldest first, if that brings the
 * folder within the limit. Returns the size of what is left.
 */
static uint64_t trim(cache *kept, double spared_from) {
    DIR *folder = opendir(kept->folder);
    if (!folder)
        return UINT64_MAX;

    entry_list entries = list_entries(folder);
    uint64_t limit = limit_of(kept), total_bytes = 0, spared_bytes = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total_bytes += entries.items[i].size;
        spared_bytes += entries.items[i].used >= spared_from ? entries.items[i].size : 0;
    }

    /* Some room is made in advance, so that not every entry needs a count. */
    uint64_t wanted = total_bytes > limit && spared_bytes <= limit ? limit / 8 * 7 : total_bytes;
    double forgotten_before = clock_wall_s() - FORGOTTEN_S;
    for (size_t i = 0; i < entries.count && entries.items[i].used < spared_from; i++) {
        const listed_entry *each = &entries.items[i];
        if ((total_bytes > wanted || each->used < forgotten_before) &&
            unlinkat(dirfd(folder), each->name, 0) == 0)
            total_bytes -= each->size;
    }
    list_free(&entries);
    closedir(folder);
    return total_bytes;
}

/* The entry has been lengthened already, so that processes which count at once see each other. */
static bool is_within_limit(cache *kept, uint64_t added_bytes) {
    bool is_fresh = clock_monotonic_s() < kept->counted_s + COUNT_HOLDS_S;

    if (is_fresh && added_bytes <= kept->sure_room_bytes) {
        kept->sure_room_bytes -= added_bytes;
        return true;
    }
    if (is_fresh && kept->refused_bytes && added_bytes >= kept->refused_bytes)
        return false;

    uint64_t total_bytes = trim(kept, fmax(kept->began, clock_wall_s() - SPARED_S));
    bool fits = total_bytes <= limit_of(kept);
    kept->counted_s = clock_monotonic_s();
    kept->sure_room_bytes = fits ? (limit_of(kept) - total_bytes) / 8 : 0;
    kept->refused_bytes = fits ? 0 : added_bytes;
    return fits;
}

static bool disk_has_room(int fd, uint64_t added_bytes) {
    struct statvfs disk;
    if (fstatvfs(fd, &disk) != 0 || !disk.f_blocks)
        return true;

    double block_bytes = (double)disk.f_frsize;
    return (double)disk.f_bavail * block_bytes - (double)added_bytes >=
           fmin((double)disk.f_blocks * block_bytes * FREE_SHARE, ENOUGH_FREE_BYTES);
}

bool cache_grow_entry(cache *kept, int fd, uint64_t size, uint64_t new_size) {
    if (new_size > limit_of(kept) || !disk_has_room(fd, new_size - size))
        return false;

    pthread_mutex_lock(&kept->lock);
    bool has_grown = ftruncate(fd, (off_t)new_size) == 0 && is_within_limit(kept, new_size - size);
    if (!has_grown)
        file_cut(fd, size);
    pthread_mutex_unlock(&kept->lock);
    return has_grown;
}

bool cache_take_descriptor(cache *kept) {
    if (atomic_fetch_sub(&kept->descriptors_left, 1) > 0)
        return true;
    cache_return_descriptor(kept);
    return false;
}

void cache_return_descriptor(cache *kept) {
    atomic_fetch_add(&kept->descriptors_left, 1);
}

void cache_free(cache *kept) {
    if (!kept)
        return;

    /* The limit may be lower than when the entries were made. */
    if (kept->is_writable && kept->options->limit_bytes)
        trim(kept, INFINITY);
    pthread_mutex_destroy(&kept->lock);
    free(kept->folder);
    free(kept);
}
