#include "formats/tfevents/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/tfevents/dtype.h"
#include "formats/tfevents/event.h"
#include "formats/tfevents/record.h"
#include "hparams.pb-c.h"
#include "os/files.h"
#include "sample/job.h"

#define FORMAT_NAME "tailboard.record/1"

struct writer {
    int fd;
    char *path;
    const char *suffix; /* of its name; borrowed */
    int64_t step;
    double time;
    buffer pending; /* framed records */
    buffer packed;  /* scratch for one event */
};

/* protobuf-c's fields are not const, though packing only reads them. */
static ProtobufCBinaryData field_of(span bytes) {
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

/* The bytes that clean text stands for, which `room` then holds. */
static ProtobufCBinaryData field_of_text(buffer *room, const char *text) {
    text_append_with_nul(room, text, (span){(const uint8_t *)"", 1});
    return field_of(buffer_span(room));
}

static void add_event(writer *out, Tf__Event *message) {
    message->wall_time = out->time;
    message->step = out->step;

    uint8_t *bytes = (uint8_t *)buffer_reserve(&out->packed, tf__event__get_packed_size(message));
    record_append(&out->pending, (span){bytes, tf__event__pack(message, bytes)});
}

void writer_add_summary(writer *out, Tf__Summary *summary) {
    Tf__Event message = TF__EVENT__INIT;

    message.what_case = TF__EVENT__WHAT_SUMMARY;
    message.summary = summary;
    add_event(out, &message);
}

static void add_value(writer *out, const char *tag, Tf__Value *value) {
    Tf__Summary summary = TF__SUMMARY__INIT;
    buffer tag_bytes = {0};

    value->tag = field_of_text(&tag_bytes, tag);
    summary.n_value = 1;
    summary.value = &value;
    writer_add_summary(out, &summary);
    buffer_free(&tag_bytes);
}

/* Adds a tensor of rank 0, for a plugin. */
static void add_tensor(writer *out, const char *tag, Tf__Tensor body, const char *plugin,
                       span plugin_content) {
    Tf__Shape shape = TF__SHAPE__INIT;
    Tf__PluginData plugin_data = TF__PLUGIN_DATA__INIT;
    Tf__Metadata metadata = TF__METADATA__INIT;
    Tf__Value value = TF__VALUE__INIT;

    body.shape = &shape;
    plugin_data.plugin_name = field_of(span_of(plugin));
    plugin_data.content = field_of(plugin_content);
    metadata.plugin_data = &plugin_data;
    value.metadata = &metadata;
    value.data_case = TF__VALUE__DATA_TENSOR;
    value.tensor = &body;
    add_value(out, tag, &value);
}

/* TensorBoard reads a folder's files in the order of their names, which therefore start with the
 * time. Processes on two machines, or in two containers, can have the same id. It never goes
 * back to a file either, so a job's record must come before those that the job makes in that
 * second.
 */
static bool create_file(writer *out, const char *folder, bool is_job_record) {
    char host[_POSIX_HOST_NAME_MAX + 1] = "";
    int folder_error = folders_make(folder, 0777);

    gethostname(host, sizeof host - 1);
    for (unsigned attempt = 0; attempt == 0 || (out->fd < 0 && errno == EEXIST); attempt++) {
        free(out->path);
        out->path = must_format("%s/events.out.tfevents.%.0f.%s.%ld.%u%s", folder,
                                floor(out->time) - is_job_record, host, (long)getpid(), attempt,
                                out->suffix);
        out->fd = open(out->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (out->fd < 0 && errno == ENOENT && folder_error)
        errno = folder_error;
    return out->fd >= 0;
}

static writer *open_file(const char *folder, const char *suffix, bool is_job_record) {
    writer *out = must_zalloc(1, sizeof *out);

    out->suffix = suffix;
    out->time = clock_wall_s();
    if (!create_file(out, folder, is_job_record)) {
        int error = errno;
        writer_close(out);
        errno = error;
        return NULL;
    }

    Tf__SourceMetadata origin = TF__SOURCE_METADATA__INIT;
    Tf__Event header = TF__EVENT__INIT;
    origin.writer = field_of(span_of(FORMAT_NAME));
    header.source_metadata = &origin;
    header.what_case = TF__EVENT__WHAT_FILE_VERSION;
    header.file_version = field_of(span_of("brain.Event:2"));
    add_event(out, &header);
    return out;
}

writer *writer_open(const char *folder) {
    return open_file(folder, "", false);
}

writer *writer_open_with_suffix(const char *folder, const char *suffix) {
    return open_file(folder, suffix, false);
}

writer *writer_open_below(const writer *other, const char *subfolder) {
    int folder_size = (int)(path_last_name(other->path) - other->path);
    char *folder = must_format("%.*s%s", folder_size, other->path, subfolder);
    writer *out = open_file(folder, other->suffix, false);
    int error = errno;

    free(folder);
    errno = error;
    return out;
}

writer *writer_open_job_record(const char *folder) {
    return open_file(folder, JOB_RECORD_SUFFIX, true);
}

const char *writer_path(const writer *out) {
    return out->path;
}

void writer_set_moment(writer *out, int64_t step, double time) {
    out->step = step;
    out->time = time;
}

void writer_add_scalar(writer *out, const char *tag, number value) {
    double real = number_to_double(value);

    if (value.type == NUMBER_FLOAT32) {
        Tf__Value message = TF__VALUE__INIT;
        message.data_case = TF__VALUE__DATA_SIMPLE_VALUE;
        message.simple_value = (float)real;
        add_value(out, tag, &message);
    } else {
        Tf__Tensor body = TF__TENSOR__INIT;
        body.dtype = DT_DOUBLE;
        body.n_double_val = 1;
        body.double_val = &real;
        add_tensor(out, tag, body, "scalars", (span){0});
    }
}

/* A sum that is not finite would tell other readers that a value is not. */
static double finite_sum(double sum) {
    return fmax(fmin(sum, DBL_MAX), -DBL_MAX);
}

void writer_add_histogram(writer *out, const char *tag, const binner *bins) {
    double limits[BINNER_MAX_BINS], counts[BINNER_MAX_BINS];
    Tf__Nonfinite others = TF__NONFINITE__INIT;
    Tf__Histogram body = TF__HISTOGRAM__INIT;
    Tf__Value message = TF__VALUE__INIT;

    body.n_bucket_limit = body.n_bucket = binner_buckets(bins, limits, counts);
    body.bucket_limit = limits;
    body.bucket = counts;

    body.min = bins->finite ? bins->min : 0;
    body.max = bins->finite ? bins->max : 0;
    body.num = (double)bins->finite;
    body.sum = finite_sum(bins->sum);
    body.sum_squares = finite_sum(bins->sum_squares);
    others.nan = bins->nan;
    others.pos_inf = bins->pos_inf;
    others.neg_inf = bins->neg_inf;
    body.nonfinite = &others;

    message.data_case = TF__VALUE__DATA_HISTOGRAM;
    message.histogram = &body;
    add_value(out, tag, &message);
}

void writer_add_text(writer *out, const char *tag, const char *text) {
    Tf__Tensor body = TF__TENSOR__INIT;
    buffer room = {0};
    ProtobufCBinaryData bytes = field_of_text(&room, text);

    body.dtype = DT_STRING;
    body.n_string_val = 1;
    body.string_val = &bytes;
    add_tensor(out, tag, body, "text", (span){0});
    buffer_free(&room);
}

void writer_add_image(writer *out, const char *tag, const picture *image) {
    Tf__Image body = TF__IMAGE__INIT;
    Tf__Value message = TF__VALUE__INIT;

    body.width = image->width;
    body.height = image->height;
    body.colorspace = image->channels;
    body.encoded = field_of(image->png);
    message.data_case = TF__VALUE__DATA_IMAGE;
    message.image = &body;
    add_value(out, tag, &message);
}

typedef struct {
    Tf__Hparam entry;
    Tf__HparamValue value;
    buffer name, text;
} hparam_message;

static Tf__Hparam *describe_hparam(hparam_message *message, const hparam *from) {
    *message = (hparam_message){TF__HPARAM__INIT, TF__HPARAM_VALUE__INIT, {0}, {0}};
    message->entry.name = field_of_text(&message->name, from->name);
    message->entry.value = &message->value;

    if (from->type == HPARAM_NUMBER) {
        message->value.kind_case = TF__HPARAM_VALUE__KIND_NUMBER;
        message->value.number = from->number;
    } else if (from->type == HPARAM_BOOL) {
        message->value.kind_case = TF__HPARAM_VALUE__KIND_FLAG;
        message->value.flag = from->number != 0;
    } else {
        message->value.kind_case = TF__HPARAM_VALUE__KIND_TEXT;
        message->value.text = field_of_text(&message->text, from->text);
    }
    return &message->entry;
}

void writer_add_hparams(writer *out, const hparam_list *hparams) {
    hparam_message *messages = must_zalloc(hparams->count, sizeof *messages);
    Tf__SessionStart start = TF__SESSION_START__INIT;
    Tf__HparamsData data = TF__HPARAMS_DATA__INIT;
    Tf__Tensor nothing = TF__TENSOR__INIT;

    start.hparams = must_zalloc(hparams->count, sizeof(Tf__Hparam *));
    for (; start.n_hparams < hparams->count; start.n_hparams++)
        start.hparams[start.n_hparams] =
            describe_hparam(&messages[start.n_hparams], &hparams->items[start.n_hparams]);
    data.session_start = &start;

    uint8_t *content = must_alloc(tf__hparams_data__get_packed_size(&data));
    span packed = {content, tf__hparams_data__pack(&data, content)};
    nothing.dtype = DT_FLOAT;
    add_tensor(out, "_hparams_/session_start_info", nothing, "hparams", packed);

    for (size_t i = 0; i < hparams->count; i++) {
        buffer_free(&messages[i].name);
        buffer_free(&messages[i].text);
    }
    free(content);
    free(start.hparams);
    free(messages);
}

void writer_add_start(writer *out) {
    Tf__SessionLog log = TF__SESSION_LOG__INIT;
    Tf__Event message = TF__EVENT__INIT;

    log.status = SESSION_START;
    message.what_case = TF__EVENT__WHAT_SESSION_LOG;
    message.session_log = &log;
    add_event(out, &message);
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

size_t writer_unflushed_bytes(const writer *out) {
    return out->pending.size;
}

bool writer_close(writer *out) {
    if (!out)
        return true;

    int fd = out->fd;
    buffer_free(&out->pending);
    buffer_free(&out->packed);
    free(out->path);
    free(out);
    return fd < 0 || close(fd) == 0; /* NFS reports a full disk only now */
}
