/* /api/console: the end of what the job that wrote a run has printed. */
#include <unistd.h>

#include "api/routes.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/plain_text.h"
#include "os/files.h"

/* Most of what is read may be bars that were drawn over. */
enum { READ_BYTES = 256 << 10, SHOWN_BYTES = 16 << 10 };

/* A console that is this much older than a job is an earlier job's. */
static const double FILE_TIME_TOLERANCE_S = 2;

/* Takes over `name`. */
static int open_beside(const job_view *job, char *name, struct stat *status) {
    char *folder = path_parent(job->record_path->text), *path = path_join(folder, name);
    int fd = file_open_unlinked(path, status);

    if (fd >= 0 && (double)status->st_mtime < job->began - FILE_TIME_TOLERANCE_S) {
        close(fd);
        fd = -1;
    }
    free(path);
    free(folder);
    free(name);
    return fd;
}

/* The end of a console that later jobs have added to is no longer this job's. */
static int open_console(const job_view *job, struct stat *status) {
    int fd = open_beside(job, job_own_console_name(job->record_path->text), status);

    if (fd >= 0 || job->has_successor)
        return fd;
    return open_beside(job, must_strdup(CONSOLE_FILE_NAME), status);
}

/* Unless there is only one, as the text may begin within a line, a character or a code. */
static span after_first_line(span text) {
    const uint8_t *end = text.size ? memchr(text.data, '\n', text.size - 1) : NULL;
    return end ? span_after(text, (size_t)(end + 1 - text.data)) : text;
}

/* Returns whether it could be read. */
static bool add_end(json *to, int fd, uint64_t size) {
    uint64_t offset = size > READ_BYTES ? size - READ_BYTES : 0;
    uint8_t *bytes = must_alloc(READ_BYTES);
    ssize_t got = pread(fd, bytes, READ_BYTES, (off_t)offset);
    buffer plain = {0};

    if (got > 0) {
        plain_text_of_output(&plain, (span){bytes, (size_t)got});
        size_t excess = plain.size > SHOWN_BYTES ? plain.size - SHOWN_BYTES : 0;
        span text = span_after((span){(const uint8_t *)buffer_text(&plain), plain.size}, excess);
        text = offset || excess ? after_first_line(text) : text;
        json_add_lines(to, "text", &text, 1);
    }
    buffer_free(&plain);
    free(bytes);
    return got > 0;
}

reply route_console(const api *from, const query *asked) {
    if (asked->which.runs.names.count != 1)
        return reply_error(STATUS_BAD_REQUEST, "run must be given, and only once");

    const char *name = asked->which.runs.names.items[0];
    job_view job = view_job(from->data, name);
    struct stat status;
    int fd = job.record_path ? open_console(&job, &status) : -1;
    reply answer;
    json to = reply_open_object(&answer);

    json_add_text(&to, "run", name);
    if (fd < 0 || !add_end(&to, fd, (uint64_t)status.st_size))
        json_add_null(&to, "text");
    if (fd >= 0)
        close(fd);
    label_release(job.record_path);
    return reply_close_object(&answer);
}
