#include "tfevents/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "tfevents/histogram.h"
#include "tfevents/record.h"

struct writer {
    int fd;
    buffer pending; /* framed records */
    buffer packed;  /* scratch for one event */
};

/* protobuf-c's fields are not const, though packing only reads them. */
static ProtobufCBinaryData field_of(const char *text) {
    return (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
}

static void add_event(writer *out, Tf__Event *message) {
    message->wall_time = clock_wall_s();

    uint8_t *bytes = (uint8_t *)buffer_reserve(&out->packed, tf__event__get_packed_size(message));
    record_append(&out->pending, (span){bytes, tf__event__pack(message, bytes)});
}

static void add_value(writer *out, const char *tag, int64_t step, Tf__Value *value) {
    Tf__Summary summary = TF__SUMMARY__INIT;
    Tf__Event message = TF__EVENT__INIT;

    value->tag = field_of(tag);
    summary.n_value = 1;
    summary.value = &value;
    message.step = step;
    message.what_case = TF__EVENT__WHAT_SUMMARY;
    message.summary = &summary;
    add_event(out, &message);
}

writer *writer_open(const char *folder) {
    char *path = must_format("%s/events.out.tfevents.%.0f.tailboard.%ld", folder,
                             floor(clock_wall_s()), (long)getpid());
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    free(path);
    if (fd < 0)
        return NULL;

    writer *out = must_zalloc(1, sizeof *out);
    out->fd = fd;

    Tf__Event header = TF__EVENT__INIT;
    header.what_case = TF__EVENT__WHAT_FILE_VERSION;
    header.file_version = field_of("brain.Event:2");
    add_event(out, &header);
    return out;
}

void writer_add_scalar(writer *out, const char *tag, int64_t step, float value) {
    Tf__Value message = TF__VALUE__INIT;

    message.data_case = TF__VALUE__DATA_SIMPLE_VALUE;
    message.simple_value = value;
    add_value(out, tag, step, &message);
}

void writer_add_histogram(writer *out, const char *tag, int64_t step, const float *values,
                          size_t count) {
    tensor numbers = {.type = dtype_find(DT_FLOAT),
                      .elements = count,
                      .stored = count,
                      .data = (const uint8_t *)values,
                      .stride = sizeof *values};
    tally figures = tensor_tally(&numbers);
    histogram binned;
    if (!histogram_from_tensor(&numbers, &figures, &binned))
        return;

    Tf__Histogram body = TF__HISTOGRAM__INIT;
    body.min = figures.min;
    body.max = figures.max;
    body.num = figures.count;
    for (size_t i = 0; i < count; i++) {
        body.sum += values[i];
        body.sum_squares += (double)values[i] * values[i];
    }
    body.n_bucket_limit = body.n_bucket = binned.bins;
    body.bucket_limit = binned.edges + 1;
    body.bucket = binned.counts;

    Tf__Value message = TF__VALUE__INIT;
    message.data_case = TF__VALUE__DATA_HISTOGRAM;
    message.histogram = &body;
    add_value(out, tag, step, &message);
    histogram_free(&binned);
}

bool writer_flush(writer *out) {
    buffer *pending = &out->pending;

    while (pending->size) {
        ssize_t written = write(out->fd, pending->data, pending->size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        pending->size -= (size_t)written;
        memmove(pending->data, pending->data + written, pending->size);
    }
    return true;
}

void writer_close(writer *out) {
    if (!out)
        return;
    close(out->fd);
    buffer_free(&out->pending);
    buffer_free(&out->packed);
    free(out);
}
