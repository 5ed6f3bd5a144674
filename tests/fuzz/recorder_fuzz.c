/* The input is the recorder's: JSON Lines, with .npy arrays and PNG files between them. All that is
 * written must be readable, and the same however the pipe cuts the input up.
 */
#include <math.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "formats/tfevents/hparams.h"
#include "formats/tfevents/record.h"
#include "formats/tfevents/value.h"
#include "os/files.h"
#include "record/recorder.h"
#include "support.h"

enum { READ_AHEAD_BYTES = 4096, MAX_PIECE_BYTES = 13 };

typedef struct {
    span rest;
    size_t piece_size;
} pipe_end;

static ssize_t read_piece(void *context, uint8_t *into, size_t room, bool is_impatient) {
    (void)is_impatient;
    pipe_end *from = context;
    span piece = take_bytes(&from->rest, from->piece_size < room ? from->piece_size : room);

    if (piece.size)
        memcpy(into, piece.data, piece.size);
    return (ssize_t)piece.size;
}

/* TensorBoard draws nothing for a histogram with a non-finite figure. */
static void check_histogram(const Tf__Histogram *message) {
    double binned = 0, edge = message->min;

    require(message->nonfinite && message->n_bucket == message->n_bucket_limit);
    require(isfinite(message->sum) && isfinite(message->sum_squares) && isfinite(edge));
    for (size_t i = 0; i < message->n_bucket; i++) {
        require(message->bucket_limit[i] >= edge);
        edge = message->bucket_limit[i];
        binned += message->bucket[i];
    }
    require(binned == message->num && isfinite(edge) && edge == message->max);
}

/* Leaves out what may depend on the pieces: a histogram's sums, which round. */
static void note_value(buffer *notes, const event_value *value) {
    require(value->tag.size && text_is_utf8(value->tag));
    buffer_append(notes, value->tag.data, value->tag.size);
    if (hparams_owns_tag(value->tag))
        return;

    sample meaning = value_sample(value, value->plugin.size ? value_kind_of_plugin(value->plugin)
                                                            : KIND_UNKNOWN);
    require(meaning.kind != KIND_OTHER && meaning.kind != KIND_TENSOR);
    if (meaning.kind == KIND_HISTOGRAM)
        check_histogram(value->message->histogram);
    if (meaning.kind == KIND_TEXT)
        require(text_is_utf8(span_of_field(value->message->tensor->string_val[0])));
    if (meaning.kind == KIND_IMAGE)
        buffer_append(notes, value->message->image->encoded.data,
                      value->message->image->encoded.len);

    const tally *figures = &meaning.figures;
    double kept[] = {figures->count,   figures->nan,     figures->pos_inf,
                     figures->neg_inf, figures->min + 0, figures->max + 0}; /* -0 + 0 is 0 */
    buffer_append(notes, kept, sizeof kept);
    buffer_append(notes, &meaning.value.bits, sizeof meaning.value.bits);
}

static void note_file(buffer *notes, const char *path, bool checks_values) {
    event_decoder *decoder = must_zalloc(1, sizeof *decoder);
    record_reader records = {0};
    struct stat status;
    int fd = file_open_regular(path, &status);

    require(fd >= 0);
    record_reader_open(&records, fd, (uint64_t)status.st_size, READ_AHEAD_BYTES);
    for (record found = {.end = 0}; found.end < (uint64_t)status.st_size;) {
        event decoded;
        require(record_read(&records, found.end, &found) == RECORD_OK);
        require(event_decode_general(decoder, found.payload, &decoded) && isfinite(decoded.time));

        buffer_append(notes, &decoded.step, sizeof decoded.step);
        for (size_t i = 0; checks_values && i < decoded.value_count; i++)
            note_value(notes, &decoded.values[i]);
    }

    record_reader_free(&records);
    event_decoder_free(decoder);
    free(decoder);
    close(fd);
}

static buffer record_and_note(span text, size_t piece_size) {
    writer *out = writer_open(scratch_folder());
    buffer notes = {0};

    require(out != NULL);
    recording result = recorder_run(out, read_piece, &(pipe_end){text, piece_size});
    require(result != RECORDING_FAILED);

    buffer_putc(&notes, (char)result);
    /* The sender of an encoded summary answers for its values. */
    note_file(&notes, writer_path(out), !span_find(text, span_of("_summary")));
    require(unlink(writer_path(out)) == 0 && writer_close(out));
    return notes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    span text = {data, size};

    /* Nothing here would remove the folders. */
    if (span_find(text, span_of("_folder")))
        return 0;

    buffer at_once = record_and_note(text, SIZE_MAX);
    buffer in_pieces = record_and_note(text, 1 + (size_t)(hash_bytes(0, text) % MAX_PIECE_BYTES));

    require(span_equal(buffer_span(&at_once), buffer_span(&in_pieces)));
    buffer_free(&at_once);
    buffer_free(&in_pieces);
    return 0;
}
