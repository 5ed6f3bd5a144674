#include "http/cgi.h"

#include <ctype.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"

enum { SEND_BYTES = 32 * 1024, DATE_BYTES = 64 };

/* Stands for infinity in an ETag. */
static const double FAR_FUTURE = 1e15;

static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static bool is_under_busybox(void) {
    return span_starts_with(span_of(variable("SERVER_SOFTWARE", "")), span_of("busybox"));
}

http_request cgi_read_request(void) {
    http_request asked = {.method = variable("REQUEST_METHOD", "GET"),
                          .target.path = variable("PATH_INFO", ""),
                          .accept_encoding = getenv("HTTP_ACCEPT_ENCODING"),
                          .if_none_match =
                              variable("HTTP_IF_NONE_MATCH", getenv("HTTP_IF_MODIFIED_SINCE"))};

    request_add_query(&asked.target, variable("QUERY_STRING", ""));
    return asked;
}

uint64_t cgi_version_id(uint64_t fingerprint) {
    static const char *const inputs[] = {"PATH_INFO", "QUERY_STRING", "TAILBOARD_OPTIONS"};
    uint64_t id = hash_bytes(fingerprint, span_of(TAILBOARD_VERSION));

    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        id = hash_bytes(id, span_of(variable(inputs[i], "")));
    return id;
}

bool cgi_client_has(const http_request *asked, cgi_version *version) {
    char *start = must_format("\"%016" PRIx64 "-", version->id);
    const char *found = asked->if_none_match ? strstr(asked->if_none_match, start) : NULL;

    version->valid_until = found ? (double)strtoull(found + strlen(start), NULL, 10) : 0;
    free(start);
    return clock_wall_s() < version->valid_until;
}

/* busybox keeps If-None-Match from CGI programs, but passes If-Modified-Since, in which browsers
 * return Last-Modified as they got it. So there the ETag rides behind a date too.
 */
static void put_header(const char *name, const char *value) {
    printf("%s: %s\r\n", name, value);
    if (strcmp(name, "ETag") != 0 || !is_under_busybox())
        return;

    time_t now = time(NULL);
    struct tm parts;
    char date[DATE_BYTES];
    if (gmtime_r(&now, &parts) && strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", &parts))
        printf("Last-Modified: %s; etag=%s\r\n", date, value);
}

static void put_version(const cgi_version *version) {
    char *etag = must_format("W/\"%016" PRIx64 "-%.0f\"", version->id,
                             floor(fmin(version->valid_until, FAR_FUTURE)));

    put_header("ETag", etag);
    free(etag);
}

void cgi_send(response *out, const cgi_version *version) {
    int status = out->answer.status;
    bool has_body = status != STATUS_NOT_MODIFIED;
    char piece[SEND_BYTES];

    /* busybox takes the status only from the first line. */
    printf("Status: %d %s\r\n", status, MHD_get_reason_phrase_for((unsigned)status));
    for (size_t i = 0; i < out->headers.count; i++)
        put_header(out->headers.items[i].name, out->headers.items[i].value);
    if (version && status < STATUS_BAD_REQUEST)
        put_version(version);
    if (has_body && response_size(out) != RESPONSE_SIZE_UNKNOWN)
        printf("Content-Length: %" PRIu64 "\r\n", response_size(out));
    fputs("\r\n", stdout);

    has_body = has_body && strcmp(variable("REQUEST_METHOD", ""), "HEAD") != 0;
    for (size_t size; has_body && (size = response_read(out, piece, sizeof piece));)
        has_body = fwrite(piece, 1, size, stdout) == size;

    /* CGI has no way to break off, so the body ends in words that no JSON or CSV would have. */
    if (response_has_failed(out)) {
        log_message("%s", reply_fault(&out->answer));
        printf("\nerror: %s\n", reply_fault(&out->answer));
    }
    response_free(out);
}

void cgi_send_error(const char *message) {
    cgi_send(response_from_reply(reply_error(STATUS_SERVER_ERROR, "%s", message)), NULL);
}

/* Appends what a client sent, escaping all that may not stand in a URL. */
static void put_url_part(buffer *out, const char *text) {
    for (const char *at = text; *at; at++) {
        if (isalnum((uint8_t)*at) || strchr("-._~!$&'()*+,;=:@/?%[]", *at))
            buffer_putc(out, *at);
        else
            buffer_printf(out, "%%%02X", (uint8_t)*at);
    }
}

static void put_origin(buffer *out) {
    bool is_secure = strcasecmp(variable("HTTPS", ""), "on") == 0 ||
                     strcasecmp(variable("REQUEST_SCHEME", ""), "https") == 0 ||
                     strcasecmp(variable("HTTP_X_FORWARDED_PROTO", ""), "https") == 0;
    const char *host = variable("HTTP_HOST", ""), *port = variable("SERVER_PORT", "");

    buffer_puts(out, is_secure ? "https://" : "http://");
    put_url_part(out, *host ? host : variable("SERVER_NAME", "localhost"));
    if (!*host && *port && strcmp(port, is_secure ? "443" : "80") != 0) {
        buffer_putc(out, ':');
        put_url_part(out, port);
    }
}

/* RFC 3875 wants a whole URL: with a path alone, the web server answers in the client's stead. */
void cgi_send_to_folder(void) {
    const char *query = variable("QUERY_STRING", "");
    buffer location = {0};

    put_origin(&location);
    text_append_url_escaped(&location, variable("SCRIPT_NAME", ""));

    /* busybox 1.35 answers any URL that ends in a slash itself, with a 404. */
    buffer_puts(&location, is_under_busybox() ? "/index.html" : "/");
    buffer_puts(&location, *query ? "?" : "");
    put_url_part(&location, query);

    cgi_send(response_redirect(buffer_text(&location)), NULL);
    buffer_free(&location);
}
