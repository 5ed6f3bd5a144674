#include "store/spill.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/log.h"
#include "base/memory.h"
#include "os/files.h"

struct spill {
    spill_options options;
    int fd;
    char *folder; /* once one is settled on */
    int last_error;
    uint64_t size;

    pthread_mutex_t lock; /* guards the next alone */
    LIST(uint64_t) free_slots;
};

spill *spill_new(spill_options options) {
    spill *file = must_zalloc(1, sizeof *file);

    file->options = options;
    file->fd = -1;
    pthread_mutex_init(&file->lock, NULL);
    return file;
}

void spill_free(spill *file) {
    if (file->fd >= 0)
        close(file->fd);
    list_free(&file->free_slots);
    pthread_mutex_destroy(&file->lock);
    free(file->folder);
    free(file);
}

bool spill_check_options(const spill_options *options) {
    if (!options->folder)
        return true;
    if (folder_is_within_any(options->folder, options->logdirs)) {
        log_message("--spill-dir %s is among the logs, where tailboard never writes",
                    options->folder);
        return false;
    }

    int fd = file_open_nameless(options->folder);
    if (fd < 0)
        log_message("cannot write in --spill-dir %s: %s", options->folder, strerror(errno));
    else
        close(fd);
    return fd >= 0;
}

/* Returns 0, or an errno. */
static int open_file(spill *file) {
    const char *chosen = file->options.folder, *home = getenv("HOME");
    char *cache = home ? must_format("%s/.cache", home) : NULL;
    const char *const usual[] = {getenv("TMPDIR"), "/var/tmp", "/tmp", cache};
    int error = ENOENT;

    for (size_t i = 0; file->fd < 0 && i < (chosen ? 1 : COUNT_OF(usual)); i++) {
        const char *folder = chosen ? chosen : usual[i];
        if (!folder || folder_is_within_any(folder, file->options.logdirs) ||
            (!chosen && !folder_is_on_disk(folder)))
            continue;

        file->fd = file_open_nameless(folder);
        error = file->fd < 0 ? errno : 0;
        free(file->folder);
        file->folder = must_strdup(folder);
    }
    free(cache);
    return error;
}

static uint64_t take_slot(spill *file) {
    uint64_t slot = file->size;

    pthread_mutex_lock(&file->lock);
    if (file->free_slots.count)
        slot = file->free_slots.items[--file->free_slots.count];
    else
        file->size += SPILL_SLOT_BYTES;
    pthread_mutex_unlock(&file->lock);
    return slot;
}

void spill_drop(spill *file, uint64_t slot) {
    pthread_mutex_lock(&file->lock);
    *list_add(&file->free_slots) = slot;
    pthread_mutex_unlock(&file->lock);
}

/* Returns 0, or an errno. */
static int write_slot(spill *file, span bytes, uint64_t *slot) {
    *slot = take_slot(file);

    int error = descriptor_write_at(file->fd, bytes, *slot);
    if (error)
        spill_drop(file, *slot);
    return error;
}

static void report_failure(const spill *file, int error) {
    const char *outcome = "every point stays in memory, past --memory";

    if (file->folder)
        log_message("cannot spill to a file in %s: %s; %s (see --spill-dir)", file->folder,
                    strerror(error), outcome);
    else
        log_message("cannot spill: no temporary folder is on a disk and outside the logs; %s "
                    "(see --spill-dir)",
                    outcome);
}

int spill_put(spill *file, span bytes, uint64_t *slot) {
    int error = file->fd < 0 ? open_file(file) : 0;

    if (!error)
        error = write_slot(file, bytes, slot);
    if (error && error != file->last_error) {
        report_failure(file, error);
        file->last_error = error;
    }
    return error;
}

void spill_get(spill *file, uint64_t offset, uint8_t *bytes, size_t size) {
    ssize_t got;

    do
        got = pread(file->fd, bytes, size, (off_t)offset);
    while (got < 0 && errno == EINTR);
    if (got != (ssize_t)size)
        spill_give_up(file, got < 0 ? strerror(errno) : "it was cut short");
}

_Noreturn void spill_give_up(const spill *file, const char *reason) {
    log_message("the spill file in %s cannot be read back: %s; the logs are intact, so start again "
                "with another --spill-dir",
                file->folder, reason);
    _exit(2);
}
