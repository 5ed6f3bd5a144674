#include "api/attachments.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

/* A file's id is this, which names its point, and then its sample's number. It holds no path,
 * and stays the same while the run grows or is resumed.
 */
static void put_id_prefix(buffer *out, const point *at, const payload *place) {
    buffer_printf(out, "%" PRIx64 "-%" PRIx64 "-%" PRIx64 "-%" PRIx64 "-", (uint64_t)at->step,
                  load_u64(&at->time), place->offset, place->index);
}

void attachment_add_url(const attachment_kind *kind, json *to, const gallery *self,
                        uint64_t index) {
    buffer url = {0};

    buffer_printf(&url, "api/%s?run=", kind->noun);
    text_append_url_escaped(&url, self->list.view->run->text);
    buffer_puts(&url, "&tag=");
    text_append_url_escaped(&url, self->list.view->tag->text);
    buffer_puts(&url, "&id=");
    put_id_prefix(&url, self->at, self->place);
    buffer_printf(&url, "%" PRIu64, index);
    json_add_text(to, "url", buffer_text(&url));
    buffer_free(&url);
}

static bool has_signature(span bytes, const char *signature) {
    for (size_t i = 0; signature[i]; i++) {
        uint8_t expected = signature[i] == '0' ? 0 : (uint8_t)signature[i];
        if (i == bytes.size || (expected != '?' && bytes.data[i] != expected))
            return false;
    }
    return true;
}

const char *attachment_type(const attachment_kind *kind, span bytes) {
    for (const file_signature *each = kind->signatures; each->signature; each++) {
        if (has_signature(bytes, each->signature))
            return each->content_type;
    }
    return TYPE_BINARY;
}

/* Leaves the scan at the point's chunk, and gives its index there and the sample's number. */
static bool find_point(scan *walk, const series_view *view, const char *id, size_t *index,
                       int64_t *sample_index) {
    point_filter filter = filter_all();
    buffer prefix = {0};
    bool is_found = false;

    filter.min_step = filter.max_step = (int64_t)strtoull(id, NULL, 16);
    for (int superseded = 0; superseded <= 1 && !is_found; superseded++) {
        filter.superseded = superseded;
        scan_start(walk, view, &filter, NO_SMOOTHING);
        while (!is_found && scan_next_points(walk)) {
            for (size_t i = 0; i < walk->count && !is_found; i++) {
                prefix.size = 0;
                put_id_prefix(&prefix, &walk->points[i], &walk->payloads[i]);
                is_found = span_starts_with(span_of(id), buffer_span(&prefix)) &&
                           number_parse_int(id + prefix.size, sample_index);
                *index = i;
            }
        }
    }
    buffer_free(&prefix);
    return is_found;
}

typedef struct {
    stream base;
    contents_reader reader;
} file_stream;

static bool next_piece(stream *base, buffer *out) {
    slice *rest = &((file_stream *)base)->reader.rest;
    span piece = slice_read(rest);

    buffer_append(out, piece.data, piece.size);
    if (!piece.size) {
        base->fault = SLICE_HAS_CHANGED;
        buffer_fail(out);
    }
    return slice_has_more(rest);
}

static void free_stream(stream *base) {
    contents_reader_free(&((file_stream *)base)->reader);
    free(base);
}

/* It may take over the reader, which it then leaves zeroed. */
static reply reply_with_file(const attachment_kind *kind, contents_reader *reader, span encoded) {
    reply answer = reply_new(attachment_type(kind, encoded), NULL);

    if (!contents_slice(reader, encoded)) {
        buffer_append(&answer.body, encoded.data, encoded.size);
        return answer;
    }

    file_stream *self = must_alloc(sizeof *self);
    contents_release(reader);
    *self = (file_stream){{.next = next_piece, .free = free_stream}, *reader};
    *reader = (contents_reader){0};
    answer.rest = &self->base;
    answer.size = encoded.size;
    return answer;
}

static bool read_file(const attachment_kind *kind, reply *answer, const series_view *view,
                      const char *id) {
    scan *walk = scan_new();
    contents_reader reader = {0};
    contents_status status = CONTENTS_GONE;
    size_t index;
    int64_t sample_index = 0;

    if (find_point(walk, view, id, &index, &sample_index))
        status = contents_read(&reader, walk, index);
    if (status == CONTENTS_MALFORMED ||
        (status == CONTENTS_READ && (uint64_t)sample_index >= reader.read.part_count))
        status = CONTENTS_GONE;

    if (status == CONTENTS_READ)
        *answer = reply_with_file(kind, &reader, reader.read.parts[sample_index]);
    else if (status == CONTENTS_NO_MEMORY)
        *answer = reply_no_memory();
    contents_reader_free(&reader);
    free(walk);
    return status != CONTENTS_GONE;
}

reply attachment_answer(const attachment_kind *kind, const api *from, const query *asked) {
    if (!asked->id || asked->which.runs.names.count != 1 || asked->which.tags.names.count != 1)
        return reply_error(STATUS_BAD_REQUEST,
                           "/api/%s needs one \"run\", one \"tag\" and an "
                           "\"id\"; use a url that %s gives",
                           kind->noun, kind->list_route);

    series_view_list views = view_series(from->data, &asked->which);
    reply answer;
    if (!views.count || !read_file(kind, &answer, &views.items[0], asked->id))
        answer = reply_error(STATUS_NOT_FOUND, "no %s has the id \"%s\"", kind->noun, asked->id);
    series_views_free(&views);
    return answer;
}
