#include "export/output.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"

enum { PERMISSIONS = 0777, NEW_FILE_PERMISSIONS = 0666 };

bool output_fail(output *out, const char *reason) {
    if (!out->has_failed)
        log_message("cannot write %s: %s", out->name, reason);
    out->has_failed = true;
    return false;
}

static mode_t default_permissions(void) {
    mode_t mask = umask(0);

    umask(mask);
    return NEW_FILE_PERMISSIONS & ~mask;
}

static bool create_temporary(output *out, mode_t permissions) {
    const char *slash = strrchr(out->target, '/');
    int folder_size = slash ? (int)(slash + 1 - out->target) : 0;

    out->temporary = must_format("%.*s.tailboard-XXXXXX", folder_size, out->target);
    int descriptor = mkstemp(out->temporary);
    if (descriptor < 0)
        return output_fail(out, strerror(errno));

    /* File systems without permissions, such as FAT, refuse this and do no harm. */
    (void)fchmod(descriptor, permissions);
    out->file = fdopen(descriptor, "w");
    if (out->file)
        return true;

    output_fail(out, strerror(errno));
    close(descriptor);
    unlink(out->temporary);
    return false;
}

bool output_open(output *out, const char *name, bool (*is_interrupted)(void)) {
    struct stat old;
    bool exists = stat(name, &old) == 0;

    *out = (output){.name = name, .is_interrupted = is_interrupted};
    if (!exists && errno != ENOENT)
        return output_fail(out, strerror(errno));
    if (exists && !S_ISREG(old.st_mode))
        return output_fail(out, "it is not a regular file");

    /* As with a plain write, a link keeps pointing to the file, and a private file stays so. */
    out->target = exists ? realpath(name, NULL) : must_strdup(name);
    if (!out->target)
        return output_fail(out, strerror(errno));
    if (create_temporary(out, exists ? old.st_mode & PERMISSIONS : default_permissions()))
        return true;

    free(out->target);
    free(out->temporary);
    return false;
}

bool output_is_sound(output *out) {
    if (!out->has_failed && out->is_interrupted())
        output_fail(out, "interrupted");
    return !out->has_failed;
}

void output_write(output *out, span bytes) {
    if (!out->has_failed && bytes.size && fwrite(bytes.data, bytes.size, 1, out->file) != 1)
        output_fail(out, strerror(errno));
}

void output_write_buffer(output *out, const buffer *bytes) {
    if (bytes->has_failed)
        output_fail(out, "out of memory");
    output_write(out, buffer_span(bytes));
}

bool output_close(output *out, bool keep) {
    keep = keep && output_is_sound(out);
    if (keep && (fflush(out->file) != 0 || fsync(fileno(out->file)) != 0))
        keep = output_fail(out, strerror(errno));
    if (fclose(out->file) != 0 && keep)
        keep = output_fail(out, strerror(errno));
    if (keep && rename(out->temporary, out->target) != 0)
        keep = output_fail(out, strerror(errno));

    if (!keep)
        unlink(out->temporary);
    free(out->target);
    free(out->temporary);
    return keep;
}
