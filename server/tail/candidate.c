#include "tail/candidate.h"

#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "os/files.h"

enum { HEAD_BYTES = 512, POLLS_PER_RARE_CHECK = 8 };

void candidate_free(candidate *file, const tail_context *context) {
    if (!file)
        return;

    refusal_withdraw(&file->refused, context);
    free(file->as_log);
    free(file);
}

void candidate_note_poll(candidate *file, const tail_context *context) {
    /* The inode spreads a folder's checks over the polls. */
    bool is_due = (file->seen.last.id.inode + file->polls++) % POLLS_PER_RARE_CHECK == 0;

    if (is_due || file->as_log || file->error || !candidate_is_quiet(file, context))
        file->is_checked = false;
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
    if (!stamp_equal(&now, &before) && !has_grown)
        file->holds_to = 0;
    file->changes +=
        !stamp_equal(&now, &before) || (may_differ && file->as_log) || may_pass(file->error);
}

static uint64_t hash_head(int fd) {
    uint8_t head[HEAD_BYTES];
    ssize_t size = pread(fd, head, sizeof head, 0);

    return hash_bytes(0, (span){head, size > 0 ? (size_t)size : 0});
}

static void take_recognition(candidate *file, const recognition *found, bool is_asked_for) {
    file->error = found->error;
    file->holds_to = found->holds_to;
    if (may_pass(found->error))
        return; /* a log stays one through a network's hiccup */

    free(file->as_log);
    file->as_log = NULL;
    file->is_text = found->is_text;
    if (found->best.is >= (is_asked_for ? LIKENESS_NUMBERS : LIKENESS_LOG)) {
        file->as_log = must_alloc(sizeof *file->as_log);
        *file->as_log = found->best;
    }
}

void candidate_recognize(candidate *file, const char *path, bool is_asked_for) {
    struct stat status;
    bool has_contents = file->is_regular && file->seen.last.size;
    if (file->known_at == file->changes)
        return;

    int fd = has_contents ? file_open_regular(path, &status) : -1;
    file->known_at = file->changes;
    if (fd < 0) {
        take_recognition(file, &(recognition){.error = has_contents ? errno : 0}, is_asked_for);
        return;
    }

    if (file->seen.last.size > file->holds_to || hash_head(fd) != file->head_hash) {
        recognition found = recognize(fd, (uint64_t)status.st_size, path);
        take_recognition(file, &found, is_asked_for);
        file->head_hash = found.holds_to ? hash_head(fd) : 0;
    }
    close(fd);
}
