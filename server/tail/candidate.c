#include "tail/candidate.h"

#include <unistd.h>

#include "base/hash.h"
#include "os/files.h"

enum { HEAD_BYTES = 512 };

void candidate_free(candidate *file, const tail_context *context) {
    if (file)
        refusal_withdraw(&file->refused, context);
    free(file);
}

void candidate_check(candidate *file, const char *path) {
    struct stat status;
    int error = stat(path, &status) == 0 ? 0 : errno;

    file->is_checked = true;
    if (may_pass(error))
        return;

    stamp now = error ? (stamp){0} : stamp_of(&status), before = file->seen.last;
    bool has_grown = identity_equal(now.id, before.id) && now.size > before.size;
    bool may_differ = sighting_update(&file->seen, &now);

    /* A second change within one tick of the file's clock is looked for in logs alone, since all
     * the files of a data set are new after it was unpacked.
     */
    file->is_regular = !error && S_ISREG(status.st_mode);
    if (!stamp_equal(&now, &before))
        file->known.is_final &= has_grown;
    file->changes += !stamp_equal(&now, &before) || (may_differ && file->known.best.is) ||
                     may_pass(file->known.error);
}

static uint64_t hash_head(int fd) {
    uint8_t head[HEAD_BYTES];
    ssize_t size = pread(fd, head, sizeof head, 0);

    return hash_bytes(0, (span){head, size > 0 ? (size_t)size : 0});
}

void candidate_recognize(candidate *file, const char *path) {
    struct stat status;
    if (file->known_at == file->changes)
        return;

    int fd = file->is_regular && file->seen.last.size ? file_open_regular(path, &status) : -1;
    recognition found = {.error = fd < 0 && file->is_regular && file->seen.last.size ? errno : 0};
    file->known_at = file->changes;
    if (fd >= 0 && file->known.is_final && hash_head(fd) == file->head_hash) {
        found = file->known;
    } else if (fd >= 0) {
        found = recognize(fd, (uint64_t)status.st_size, path);
        file->head_hash = found.is_final ? hash_head(fd) : 0;
    }
    if (fd >= 0)
        close(fd);

    /* A log stays one through a network's hiccup. */
    found.best = may_pass(found.error) ? file->known.best : found.best;
    file->known = found;
}
