/* The input is a script that writes a run's event files, with damage, since random bytes would
 * seldom pass a checksum. It is a message, whose field numbers are the commands below.
 *
 * Readers that follow the files as they grow must end with the answers of ones that start at the
 * end. So must readers that get a record at a time, and thus never use a stencil. And all must have
 * every record that a search at each byte finds.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "formats/tfevents/hparams.h"
#include "formats/tfevents/record.h"
#include "formats/tfevents/tfevents.h"
#include "replies.h"
#include "tail/reader.h"
#include "wire.h"

typedef enum {
    ADD_RECORD = 1, /* with this payload */
    ADD_BYTES,      /* these, with no framing */
    ADD_HEADER,     /* a sound one, for a payload of this length */
    FLIP_BIT,       /* this far from the end */
    READ,           /* all but this many bytes of what the file has so far */
    CHOOSE_FILE,
} command;

enum { FILES = 3 };

static const char *const ROUTES[] = {
    "/api/runs",
    "/api/health",
    "/api/series?split=true",
    "/api/scalars?smooth=0.5",
    "/api/scalars?superseded=true&format=csv",
    "/api/scalars?buckets=3&x=relative",
    "/api/nonfinite",
    "/api/layers",
    "/api/histograms?bins=2&steps=3",
    "/api/texts",
    "/api/images",
    "/api/audio",
    "/api/pr_curves",
    "/api/layouts",
    "/api/steps",
};

typedef struct {
    size_t file, size;
} reading_point;

typedef LIST(reading_point) schedule;

typedef struct {
    buffer files[FILES];
    char *paths[FILES];
    schedule as_told, by_record;
} script;

static void add_header(buffer *file, uint64_t length) {
    uint8_t header[RECORD_HEADER_BYTES];

    store_u64(header, length);
    store_u32(header + sizeof length, crc32c_mask(crc32c_portable()(header, sizeof length)));
    buffer_append(file, header, sizeof header);
}

static void read_script(script *made, span rest) {
    size_t chosen = 0;

    for (wire_field field; wire_take_field(&rest, &field);) {
        buffer *file = &made->files[chosen];
        size_t back = file->size ? (size_t)(field.value % file->size) : 0;

        if (field.number == ADD_RECORD)
            record_append(file, field.body);
        else if (field.number == ADD_BYTES)
            buffer_append(file, field.body.data, field.body.size);
        else if (field.number == ADD_HEADER)
            add_header(file, field.value);
        else if (field.number == FLIP_BIT && file->size)
            file->data[file->size - 1 - back] ^= 1;
        else if (field.number == READ)
            *list_add(&made->as_told) = (reading_point){chosen, file->size - back};
        else if (field.number == CHOOSE_FILE)
            chosen = (size_t)(field.value % FILES);

        if (field.number == ADD_RECORD)
            *list_add(&made->by_record) = (reading_point){chosen, file->size};
    }
}

static void grow_file(const script *made, reading_point to) {
    int fd = open(made->paths[to.file], O_WRONLY | O_CREAT, 0600);
    size_t size = (size_t)lseek(fd, 0, SEEK_END);

    require(fd >= 0);
    if (size < to.size)
        require(write(fd, made->files[to.file].data + size, to.size - size) > 0);
    close(fd);
}

/* Appends every route's body, and returns the number of points. */
static uint64_t load_and_ask(const script *made, const schedule *readings, buffer *bodies) {
    const tail_options options = {.is_silent = true};
    api from = open_api(&options);
    reader *readers[FILES];

    for (size_t i = 0; i < FILES; i++) {
        unlink(made->paths[i]);
        readers[i] = reader_new(from.data, &options, &tfevents_format, made->paths[i], "r", 0);
    }
    store_finish_loading(from.data);

    for (size_t i = 0; i < readings->count; i++) {
        grow_file(made, readings->items[i]);
        catch_up(readers[readings->items[i].file]);

        /* So that a verdict or a cut-off that is kept for too long would show. */
        selection all = selection_all();
        report_list reports = verdict_cache_report(from.verdicts, &all);
        reports_free(&reports);
    }
    for (size_t i = 0; i < FILES; i++) {
        grow_file(made, (reading_point){i, made->files[i].size});
        catch_up(readers[i]);
    }
    for (size_t i = 0; i < FILES; i++) {
        if (reader_borrows_kinds(readers[i]))
            catch_up(readers[i]);
    }

    for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
        require(checked_answer(&from, ROUTES[i], bodies) == STATUS_OK);
    uint64_t points = store_read_status(from.data).points;

    for (size_t i = 0; i < FILES; i++)
        reader_free(readers[i]);
    close_api(&from);
    return points;
}

static void expect_answers(const script *made, const schedule *readings, buffer *fresh) {
    buffer followed = {0};

    load_and_ask(made, readings, &followed);
    bool are_same = span_equal(buffer_span(&followed), buffer_span(fresh));
    if (!are_same)
        fprintf(stderr, "followed:\n%s\nfresh:\n%s\n", buffer_text(&followed), buffer_text(fresh));
    require(are_same);
    buffer_free(&followed);
}

static bool has_checksum(const uint8_t *bytes, size_t size) {
    return crc32c_mask(crc32c_portable()(bytes, size)) == load_u32(bytes + size);
}

static uint64_t points_in(span body) {
    static event_decoder decoder;
    uint64_t points = 0;
    event decoded;

    if (!event_decode_general(&decoder, body, &decoded))
        return 0;
    for (size_t i = 0; i < decoded.value_count; i++)
        points += !hparams_owns_tag(decoded.values[i].tag);
    return points;
}

/* A record inside what an earlier header claims as its payload may be read or not. */
static void count_points(span file, uint64_t *at_least, uint64_t *at_most) {
    const size_t framing = RECORD_FRAME_BYTES;
    size_t claimed_to = 0;

    for (size_t at = 0; at + framing <= file.size; at++) {
        if (!has_checksum(file.data + at, sizeof(uint64_t)))
            continue;

        uint64_t length = load_u64(file.data + at);
        bool is_whole = length <= file.size - at - framing;
        span body = {file.data + at + RECORD_HEADER_BYTES, is_whole ? (size_t)length : 0};
        if (is_whole && has_checksum(body.data, body.size)) {
            *at_most += points_in(body);
            *at_least += at >= claimed_to ? points_in(body) : 0;
        }

        size_t end = is_whole ? at + framing + body.size : file.size;
        claimed_to = end > claimed_to ? end : claimed_to;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t at_least = 0, at_most = 0;
    buffer fresh = {0};
    script made = {0};

    read_script(&made, (span){data, size});
    for (size_t i = 0; i < FILES; i++) {
        made.paths[i] = must_format("%s/tfevents.%zu", scratch_folder(), i);
        count_points(buffer_span(&made.files[i]), &at_least, &at_most);
    }

    uint64_t points = load_and_ask(&made, &(schedule){0}, &fresh);
    require(at_least <= points && points <= at_most);
    expect_answers(&made, &made.by_record, &fresh);
    if (made.as_told.count)
        expect_answers(&made, &made.as_told, &fresh);

    for (size_t i = 0; i < FILES; i++) {
        buffer_free(&made.files[i]);
        free(made.paths[i]);
    }
    list_free(&made.as_told);
    list_free(&made.by_record);
    buffer_free(&fresh);
    return 0;
}
