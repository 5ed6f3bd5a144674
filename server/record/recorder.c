#include "record/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "record/entry.h"
#include "record/outputs.h"

enum {
    MAX_REPORTED_LINES = 100,
    MAX_REPORTED_KEYS = 20,
    MAX_BACKLOG_BYTES = 16 << 20, /* that wait for room on the disk */
};

typedef struct {
    outputs files;
    recorder_source *source;
    void *context;

    int64_t last_step;
    double last_time;
    int write_error;      /* of the last flush */
    const writer *failed; /* the file that had the last error */
    uint64_t bad_lines, dropped_lines;
    uint64_t reported_keys[MAX_REPORTED_KEYS]; /* their hashes */
    size_t reported_key_count;
} recorder;

static void flush(recorder *self) {
    const writer *failed = outputs_flush(&self->files);
    int error = failed ? errno : 0;

    self->failed = failed ? failed : self->failed;
    if (error && error != self->write_error)
        log_message("cannot write %s: %s; holding up to %d MB, and trying again",
                    writer_path(failed), strerror(error), MAX_BACKLOG_BYTES >> 20);
    else if (!error && self->write_error)
        log_message("%s can be written again", writer_path(self->failed));
    self->write_error = error;
}

static size_t flush_and_fill(void *context, uint8_t *into, size_t room) {
    recorder *self = context;
    ssize_t got;

    do {
        flush(self);
        got = self->source(self->context, into, room, self->write_error != 0);
    } while (got < 0);
    return (size_t)got;
}

static void answer_sync(recorder *self) {
    struct pollfd output = {STDOUT_FILENO, POLLOUT, 0};

    /* If nobody reads the answers, waiting to give one would stop the training. */
    flush(self);
    if (poll(&output, 1, 0) != 1)
        return;

    if (self->write_error)
        printf("error: %s\n", strerror(self->write_error));
    else
        puts("ok");
    fflush(stdout);
}

static void take_entry(recorder *self, const entry *parsed, buffer *problem) {
    writer *out = outputs_find(&self->files, parsed->subfolder, problem);
    if (!out)
        return;

    bool has_values = entry_has_values(parsed);
    int64_t next = self->last_step < INT64_MAX ? self->last_step + 1 : INT64_MAX;
    int64_t step = parsed->has_step ? parsed->step : next;

    /* What broke first is told by time, so a clock that is set back must not reorder events. */
    self->last_time = fmax(self->last_time, clock_wall_s());
    writer_set_moment(out, step, parsed->has_time ? parsed->time : self->last_time);

    /* After a start with no values, its own step comes next. */
    if (parsed->is_start && !has_values && step > INT64_MIN)
        self->last_step = step - 1;
    else if (has_values || parsed->has_step)
        self->last_step = step;

    if (self->write_error && outputs_unflushed_bytes(&self->files) > MAX_BACKLOG_BYTES)
        self->dropped_lines += has_values || parsed->has_hparams || parsed->is_start;
    else
        entry_write(parsed, out);
    if (parsed->wants_sync)
        answer_sync(self);
}

static void report_bad_line(recorder *self, uint64_t line_number, const char *problem) {
    if (++self->bad_lines <= MAX_REPORTED_LINES)
        log_message("line %" PRIu64 ": %s; skipped", line_number, problem);
    if (self->bad_lines == MAX_REPORTED_LINES)
        log_message("further bad lines will only be counted");
}

/* Once for each key, since a number that is spelled "0,25" must not vanish unremarked. */
static void report_unlogged_key(recorder *self, uint64_t line_number, const char *key) {
    uint64_t hash = hash_bytes(0, span_of(key));
    size_t at = 0;

    while (at < self->reported_key_count && self->reported_keys[at] != hash)
        at++;
    if (at < self->reported_key_count || at == MAX_REPORTED_KEYS)
        return;

    self->reported_keys[self->reported_key_count++] = hash;
    log_message("line %" PRIu64 ": \"%s\" is no number, and is left out; log text with \"_text\"",
                line_number, key);
}

/* Windows PowerShell writes this to a file by default. */
static bool is_utf16(span line) {
    return span_starts_with(line, span_of("\xff\xfe")) ||
           span_starts_with(line, span_of("\xfe\xff"));
}

static void take_lines(recorder *self, input *lines) {
    buffer line = {0}, problem = {0};

    for (line_result result; (result = input_line(lines, &line)) != LINE_NONE; problem.size = 0) {
        entry parsed = {0};
        if (lines->line_number == 1 && is_utf16(buffer_span(&line))) {
            report_bad_line(self, 1, "the input is UTF-16; convert it with `iconv -f utf-16`");
            attachment_finish(&(attachment){lines, UINT64_MAX});
        } else if (result == LINE_TOO_LONG) {
            buffer_printf(&problem, "it is over %d MB; send large arrays with \"_npy\"",
                          MAX_LINE_MEGABYTES);
        } else if (entry_read(&parsed, buffer_span(&line), lines, &problem)) {
            for (size_t i = 0; i < parsed.unlogged_keys.count; i++)
                report_unlogged_key(self, lines->line_number, parsed.unlogged_keys.items[i]);
            take_entry(self, &parsed, &problem);
        }

        if (problem.size)
            report_bad_line(self, lines->line_number, buffer_text(&problem));
        entry_free(&parsed);
    }
    buffer_free(&line);
    buffer_free(&problem);
}

recording recorder_run(writer *out, recorder_source *source, void *context) {
    recorder self = {.files.main = out, .source = source, .context = context, .last_step = -1};
    input lines = {.fill = flush_and_fill, .context = &self};

    take_lines(&self, &lines);
    flush(&self);

    if (self.bad_lines > MAX_REPORTED_LINES)
        log_message("%" PRIu64 " bad lines were skipped", self.bad_lines);
    if (self.write_error)
        log_message("the last %zu bytes of %s could not be written: %s",
                    writer_unflushed_bytes(self.failed), writer_path(self.failed),
                    strerror(self.write_error));
    if (self.dropped_lines)
        log_message("%" PRIu64 " lines were lost while the file could not be written",
                    self.dropped_lines);

    if (!outputs_close(&self.files) || self.write_error || self.dropped_lines)
        return RECORDING_FAILED;
    return self.bad_lines ? RECORDED_GOOD_LINES : RECORDED_ALL;
}
