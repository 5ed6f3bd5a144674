#include "http/response.h"

#include "api/assets.h"
#include "base/memory.h"
#include "base/text.h"

enum { MIN_GZIP_BYTES = 1024, MAX_KEPT_BYTES = 4 * REPLY_PIECE_BYTES };

/* It leaves framing free: notebooks show the page in a frame, and no click on it changes data. */
static const char CONTENT_POLICY[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data: blob:; media-src 'self' blob:; base-uri 'none'; form-action 'none'";

void response_add_header(response *out, const char *name, const char *value) {
    *list_add(&out->headers) = (header){name, must_strdup(value)};
}

static response *response_start(reply answer) {
    response *out = must_zalloc(1, sizeof *out);

    out->answer = answer;
    out->ready.may_fail = answer.body.may_fail;
    response_add_header(out, "Content-Type", answer.content_type);
    response_add_header(out, "Cache-Control", "no-cache");
    response_add_header(out, "Vary", "Accept-Encoding");
    response_add_header(out, "X-Content-Type-Options", "nosniff");
    response_add_header(out, "Content-Security-Policy", CONTENT_POLICY);
    response_add_header(out, "Cross-Origin-Resource-Policy", "same-origin");
    response_add_header(out, "Referrer-Policy", "no-referrer");
    return out;
}

/* One large piece must not leave a large buffer behind. */
static void empty_buffer(buffer *used) {
    used->size = 0;
    if (used->capacity > MAX_KEPT_BYTES && !used->has_failed) {
        free(used->data);
        *used = (buffer){.may_fail = used->may_fail};
    }
}

/* Moves the reply's body to `ready`, which must have been sent. */
static void encode_body(response *out) {
    buffer *body = &out->answer.body;

    out->sent = 0;
    empty_buffer(&out->ready);
    if (response_has_failed(out))
        return;

    if (out->compressor) {
        gzip_add(out->compressor, buffer_span(body), !out->answer.rest, &out->ready);
        empty_buffer(body);
    } else {
        buffer empty = out->ready;
        out->ready = *body;
        *body = empty;
    }
}

response *response_from_reply(reply answer) {
    response *out = response_start(answer);

    encode_body(out);
    return out;
}

response *response_redirect(const char *location) {
    response *out =
        response_from_reply((reply){.status = STATUS_FOUND, .content_type = "text/plain"});

    response_add_header(out, "Location", location);
    return out;
}

/* Whether an Accept-Encoding header, which may be NULL, allows gzip. */
static bool gzip_is_accepted(const char *accepted) {
    const char *found = accepted ? text_find_ignoring_case(accepted, "gzip") : NULL;
    if (!found)
        return false;

    const char *quality = text_find_ignoring_case(found, "q=");
    return !quality || quality > found + strcspn(found, ",") || strtod(quality + 2, NULL) > 0;
}

static bool is_worth_compressing(const reply *answer) {
    const char *type = answer->content_type;
    bool is_text =
        strcmp(type, TYPE_JSON) == 0 || span_starts_with(span_of(type), span_of("text/"));

    return is_text && answer->body.size >= MIN_GZIP_BYTES;
}

static response *respond_from_api(const api *from, const http_request *asked) {
    if (asked->begin_work && !asked->begin_work(asked->context, api_await(from, &asked->target)))
        return response_from_reply(reply_error(STATUS_UNAVAILABLE, "the connection is closed"));

    response *out = response_start(api_answer(from, &asked->target));

    if (response_is_live(out))
        response_add_header(out, "X-Accel-Buffering", "no"); /* or nginx holds the events back */
    else if (is_worth_compressing(&out->answer) && gzip_is_accepted(asked->accept_encoding))
        out->compressor = gzip_new();

    if (out->compressor)
        response_add_header(out, "Content-Encoding", "gzip");
    encode_body(out);
    return out;
}

static const asset *find_asset(const char *path) {
    const char *name = strcmp(path, "/") == 0 ? ASSET_PAGE : path + (path[0] == '/');
    return strcmp(name, ASSET_SNAPSHOT) == 0 ? NULL : asset_find(name);
}

static void append_html_escaped(buffer *out, const char *text) {
    char *clean = text_clean(span_of(text));

    for (const char *at = clean; *at; at++) {
        if (strchr("<>&", *at))
            buffer_puts(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            buffer_putc(out, *at);
    }
    free(clean);
}

static response *respond_with_titled_page(const asset *file, const char *title) {
    reply answer = reply_new(file->content_type, NULL);
    buffer page = FALLIBLE_BUFFER;

    gzip_unpack(file->gzipped, &page);
    const char *text = buffer_text(&page), *start = strstr(text, "<title>");
    const char *end = start ? strstr(start, "</title>") : NULL;
    if (end) {
        buffer_printf(&answer.body, "%.*s<title>", (int)(start - text), text);
        append_html_escaped(&answer.body, title);
    }
    buffer_puts(&answer.body, end ? end : text);
    if (page.has_failed)
        buffer_fail(&answer.body);
    buffer_free(&page);
    return response_from_reply(answer);
}

static response *respond_with_asset(const asset *file, const http_request *asked) {
    bool is_cached = asked->if_none_match && strstr(asked->if_none_match, file->etag);
    bool is_gzipped = gzip_is_accepted(asked->accept_encoding);
    reply answer = reply_new(file->content_type, NULL);

    answer.status = is_cached ? STATUS_NOT_MODIFIED : STATUS_OK;

    /* A 304 sends no body, but must state the length that the body has. */
    if (is_gzipped)
        buffer_append(&answer.body, file->gzipped.data, file->gzipped.size);
    else
        gzip_unpack(file->gzipped, &answer.body);

    response *out = response_from_reply(answer);
    response_add_header(out, "ETag", file->etag);
    if (is_gzipped)
        response_add_header(out, "Content-Encoding", "gzip");
    return out;
}

bool http_method_is_allowed(const char *method) {
    return strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
}

bool response_is_for_page(const http_request *asked) {
    return http_method_is_allowed(asked->method) && find_asset(asked->target.path);
}

static response *respond(const api *from, const http_request *asked) {
    if (!http_method_is_allowed(asked->method)) {
        response *out = response_from_reply(
            reply_error(STATUS_METHOD_NOT_ALLOWED, "only GET and HEAD are allowed"));
        response_add_header(out, "Allow", "GET, HEAD");
        return out;
    }

    const asset *file = find_asset(asked->target.path);
    if (!file)
        return respond_from_api(from, asked);

    bool has_title = from->title && *from->title && strcmp(file->name, ASSET_PAGE) == 0;
    return has_title ? respond_with_titled_page(file, from->title)
                     : respond_with_asset(file, asked);
}

response *response_new(const api *from, const http_request *asked) {
    response *out = respond(from, asked);
    if (!response_has_failed(out))
        return out;

    response_free(out);
    return response_from_reply(reply_no_memory());
}

bool response_has_failed(const response *out) {
    return out->answer.body.has_failed || out->ready.has_failed;
}

bool response_is_streamed(const response *out) {
    return out->answer.rest != NULL;
}

uint64_t response_size(const response *out) {
    if (!response_is_streamed(out))
        return out->ready.size;
    return out->answer.size && !out->compressor ? out->answer.size : RESPONSE_SIZE_UNKNOWN;
}

bool response_is_live(const response *out) {
    return reply_is_live(&out->answer);
}

size_t response_held_bytes(const response *out) {
    return out->ready.size + (out->answer.rest ? out->answer.rest->held_bytes : 0);
}

bool response_needs_piece(const response *out) {
    return out->sent == out->ready.size && out->answer.rest && !response_has_failed(out);
}

void response_make_piece(response *out) {
    while (response_needs_piece(out)) {
        reply_pull(&out->answer, REPLY_PIECE_BYTES);
        encode_body(out);
    }
}

size_t response_read(response *out, char *into, size_t room) {
    response_make_piece(out);
    if (response_has_failed(out))
        return 0;

    size_t left = out->ready.size - out->sent, size = left < room ? left : room;
    if (size)
        memcpy(into, out->ready.data + out->sent, size);
    out->sent += size;
    return size;
}

void response_free(response *out) {
    reply_free(&out->answer);
    for (size_t i = 0; i < out->headers.count; i++)
        free(out->headers.items[i].value);
    list_free(&out->headers);
    gzip_free(out->compressor);
    buffer_free(&out->ready);
    free(out);
}
