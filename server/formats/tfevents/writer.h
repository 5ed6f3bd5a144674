/* Writes an event file that TensorBoard opens too. docs/recorder.md describes the format. */
#ifndef FORMATS_TFEVENTS_WRITER_H
#define FORMATS_TFEVENTS_WRITER_H

#include "base/number.h"
#include "event.pb-c.h"
#include "sample/binner.h"
#include "sample/hparam.h"

typedef struct writer writer;

typedef struct {
    span png;
    int32_t width, height, channels;
} picture;

/* Creates a new event file, and its folders. Returns NULL and sets errno on failure. */
writer *writer_open(const char *folder);

/* The same, with a name that ends in `suffix`, which is borrowed. */
writer *writer_open_with_suffix(const char *folder, const char *suffix);

/* The same, in a subfolder of another file's folder, and with that file's suffix. */
writer *writer_open_below(const writer *other, const char *subfolder);

/* The same, with the name of a job's record. */
writer *writer_open_job_record(const char *folder);

const char *writer_path(const writer *out);

/* The step and the wall time of what is added from now on. */
void writer_set_moment(writer *out, int64_t step, double time);

/* These hold an event until the next flush. Tags and text are clean text. */
void writer_add_scalar(writer *out, const char *tag, number value);
void writer_add_histogram(writer *out, const char *tag, const binner *bins);
void writer_add_text(writer *out, const char *tag, const char *text);
void writer_add_image(writer *out, const char *tag, const picture *image);
void writer_add_hparams(writer *out, const hparam_list *hparams);
void writer_add_summary(writer *out, Tf__Summary *summary);
void writer_add_start(writer *out);

/* Returns false and sets errno on failure. The rest is then kept, and the next flush goes on. */
bool writer_flush(writer *out);

size_t writer_unflushed_bytes(const writer *out);

/* Drops what was not flushed. Returns false and sets errno on failure. Accepts NULL. */
bool writer_close(writer *out);

#endif
