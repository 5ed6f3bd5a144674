/* Writes an event file, in the encodings that every version of TensorBoard reads. */
#ifndef TFEVENTS_WRITER_H
#define TFEVENTS_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct writer writer;

/* Creates a new event file in an existing folder. Returns NULL and sets errno on failure. */
writer *writer_open(const char *folder);

/* These stamp the event with the present time, and hold it until the next flush. */
void writer_add_scalar(writer *out, const char *tag, int64_t step, float value);

/* Bins the finite values. As with PyTorch, the others show as counted but in no bucket. */
void writer_add_histogram(writer *out, const char *tag, int64_t step, const float *values,
                          size_t count);

/* Returns false and sets errno on failure. */
bool writer_flush(writer *out);

/* Drops what was not flushed. Accepts NULL. */
void writer_close(writer *out);

#endif
