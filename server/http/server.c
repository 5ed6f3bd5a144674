#include "http/server.h"

#include <microhttpd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "http/admission.h"
#include "http/reject.h"
#include "os/sockets.h"

enum {
    IDLE_TIMEOUT_S = 120,
    REFUSAL_LINGER_S = 1,

    MAX_URL_BYTES = 64 * 1024,
    MAX_HEADER_BYTES = 16 * 1024,
    MAX_FIELDS = 200, /* headers and cookies */
    MAX_PARSED_PARAMETERS = 64,
    MAX_BODY_BYTES = 1024 * 1024,

    /* libmicrohttpd touches all of this. It holds the URL, the headers, a copy of the cookies, an
     * entry for each field and parameter, and then the response's headers.
     */
    CONNECTION_MEMORY_BYTES = 116 * 1024,
    UNCHUNKED_SEND_BYTES = 64 * 1024,
    MAX_UNSENT_BYTES = 128 * 1024,
};

_Static_assert(RESPONSE_SIZE_UNKNOWN == MHD_SIZE_UNKNOWN, "sizes are passed on as they are");

#define USE_FEWER "use run_glob= or tag_glob=, or ask in several requests"

struct server {
    const api *from;
    const gate *rules;
    connections *clients;
    work_lanes making;
    struct MHD_Daemon *daemon;
};

/* One request, from its first line until its response is sent. */
typedef struct {
    server *http;
    struct MHD_Connection *connection;
    admission way;
    const char *method;
    char *path, *query; /* the path is decoded */
    char *authority;    /* the host of a target that is a whole URL */
    size_t target_size, body_size;
    bool has_headers;
    response *out;
} exchange;

static const union MHD_ConnectionInfo *info_of(struct MHD_Connection *connection,
                                               enum MHD_ConnectionInfoType type) {
    return MHD_get_connection_info(connection, type);
}

static int socket_of(struct MHD_Connection *connection) {
    return info_of(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static const char *header_of(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static void note_connection(void *context, struct MHD_Connection *connection, void **client,
                            enum MHD_ConnectionNotificationCode what) {
    server *http = context;

    if (what == MHD_CONNECTION_NOTIFY_STARTED) {
        socket_limit_unsent(socket_of(connection), MAX_UNSENT_BYTES);
        *client = connections_join(http->clients, socket_of(connection));
    } else if (*client) {
        connections_leave(http->clients, *client);
    }
}

static void refuse(int fd, reply why) {
    reject_connection(fd, response_from_reply(why), REFUSAL_LINGER_S);
}

/* Takes "/path?query", or "http://host/path?query" as clients send it to a proxy. */
static void split_target(exchange *now, const char *target) {
    const char *host = target[0] == '/' ? NULL : strstr(target, "://");
    if (host) {
        host += strlen("://");
        target = host + strcspn(host, "/?");
        now->authority = must_format("%.*s", (int)(target - host), host);
    }

    span path = {(const uint8_t *)target, strcspn(target, "?")};
    now->path = request_decode_path(path.size ? path : span_of("/"));
    now->query = must_strdup(target + path.size + (target[path.size] == '?'));
}

/* libmicrohttpd goes on to parse the query, at 64 bytes a parameter, and hangs up with no reply if
 * its memory runs out. It has no option to leave that to us. So a query that may not fit is cut
 * short in its buffer, once we have our copy. That buffer is nominally const, so this is done only
 * in the series 0.9 and 1.0, where it has been tried. A later one has such a query refused.
 */
static bool is_crowded(const char *target) {
    size_t count = 0;

    for (const char *at = strchr(target, '?'); at; at = strchr(at + 1, '&'))
        count++;
    return count > MAX_PARSED_PARAMETERS;
}

static bool may_cut_query(void) {
    span version = span_of(MHD_get_version());
    return span_starts_with(version, span_of("0.")) || span_starts_with(version, span_of("1.0."));
}

/* Called with the request's first line. Returns NULL if it has been refused. */
static void *begin_exchange(void *context, const char *target, struct MHD_Connection *connection) {
    server *http = context;

    if (!target)
        target = "";

    size_t size = strlen(target);
    if (is_crowded(target) && !may_cut_query()) {
        refuse(socket_of(connection),
               reply_error(STATUS_URL_TOO_LONG,
                           "the URL is over the limit of %d parameters; " USE_FEWER,
                           MAX_PARSED_PARAMETERS));
        return NULL;
    }
    if (size > MAX_URL_BYTES) {
        refuse(socket_of(connection),
               reply_error(STATUS_URL_TOO_LONG, "the URL is over the limit of %d bytes; " USE_FEWER,
                           MAX_URL_BYTES));
        return NULL;
    }

    exchange *now = must_alloc(sizeof *now);
    *now = (exchange){
        .http = http,
        .connection = connection,
        .way = {.making = &http->making,
                .clients = http->clients,
                .client = info_of(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
                .fd = socket_of(connection)},
        .target_size = size};
    split_target(now, target);

    if (is_crowded(target))
        strchr(target, '?')[1] = '\0';
    return now;
}

static void end_exchange(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why) {
    exchange *now = *state;

    (void)context;
    (void)connection;
    (void)why;
    if (!now)
        return;

    if (now->out)
        response_free(now->out);
    admission_end(&now->way);
    free(now->path);
    free(now->query);
    free(now->authority);
    free(now);
    *state = NULL;
}

static bool accept_headers(exchange *now, struct MHD_Connection *connection) {
    size_t size = info_of(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    int count = MHD_get_connection_values(connection, MHD_HEADER_KIND, NULL, NULL) +
                MHD_get_connection_values(connection, MHD_COOKIE_KIND, NULL, NULL);

    now->has_headers = size - now->target_size <= MAX_HEADER_BYTES && count <= MAX_FIELDS;
    if (!now->has_headers)
        refuse(now->way.fd,
               reply_error(STATUS_HEADERS_TOO_LARGE,
                           "the headers are over the limit of %d bytes, or of %d headers "
                           "and cookies",
                           MAX_HEADER_BYTES, MAX_FIELDS));
    return now->has_headers;
}

/* No route takes a body. A small one is skipped, so that the connection can go on. */
static bool skip_body(exchange *now, size_t *piece_size) {
    now->body_size += *piece_size;
    *piece_size = 0;
    if (now->body_size > MAX_BODY_BYTES)
        refuse(now->way.fd,
               reply_error(STATUS_BODY_TOO_LARGE,
                           "no route takes a body, and this one is over %d bytes", MAX_BODY_BYTES));
    return now->body_size <= MAX_BODY_BYTES;
}

/* The time that we take to answer must not count as the client's idleness. */
static void set_timeout(struct MHD_Connection *connection, unsigned timeout_s) {
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, timeout_s);
}

static response *respond(void *context, http_request asked) {
    const exchange *now = context;
    struct MHD_Connection *connection = now->connection;

    asked.method = now->method;
    asked.host = now->authority ? now->authority : header_of(connection, "Host");
    asked.accept_encoding = header_of(connection, "Accept-Encoding");
    asked.if_none_match = header_of(connection, "If-None-Match");
    asked.authorization = header_of(connection, "Authorization");
    asked.cookie = header_of(connection, "Cookie");
    asked.forwarded_proto = header_of(connection, "X-Forwarded-Proto");
    asked.target.path = now->path;
    request_add_query(&asked.target, now->query);

    response *out = gate_answer(now->http->rules, now->http->from, &asked);
    request_free(&asked.target);
    return out;
}

static ssize_t read_body(void *context, uint64_t position, char *into, size_t room) {
    exchange *now = context;

    /* A write to a client that has gone succeeds once, and the next may be long in coming. */
    (void)position;
    if (response_is_live(now->out) && socket_has_hung_up(now->way.fd))
        return MHD_CONTENT_READER_END_WITH_ERROR;

    size_t size = admission_read(&now->way, now->out, into, room);
    if (response_has_failed(now->out)) {
        log_message("broke off %s: %s", now->path, reply_fault(&now->out->answer));
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    return size ? (ssize_t)size : MHD_CONTENT_READER_END_OF_STREAM;
}

static enum MHD_Result deliver(struct MHD_Connection *connection, exchange *now, bool is_head) {
    const response *out = now->out;
    uint64_t size = response_size(out);

    /* Only the calls of read_body show that a client goes on reading. */
    bool is_in_pieces = response_is_streamed(out) || size > UNCHUNKED_SEND_BYTES;
    struct MHD_Response *queued =
        is_in_pieces
            ? MHD_create_response_from_callback(size, UNCHUNKED_SEND_BYTES, read_body, now, NULL)
            : MHD_create_response_from_buffer(out->ready.size, out->ready.data,
                                              MHD_RESPMEM_PERSISTENT);
    if (!queued)
        return MHD_NO;

    bool has_headers = true;
    for (const header *each = out->headers.items; each < out->headers.items + out->headers.count;
         each++)
        has_headers = has_headers && MHD_add_response_header(queued, each->name, each->value);

    /* libmicrohttpd 0.9.75 would follow the headers with the end of a chunked body. */
    if (is_head && size == MHD_SIZE_UNKNOWN)
        MHD_set_response_options(queued, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);

    enum MHD_Result result =
        has_headers ? MHD_queue_response(connection, (unsigned)out->answer.status, queued) : MHD_NO;
    MHD_destroy_response(queued);
    return result;
}

/* Called with the headers, with each piece of a body, and once more. An answer before the last call
 * would turn keep-alive off.
 */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    exchange *now = *state;

    (void)context;
    (void)path;
    (void)version;
    (void)upload;
    if (!now)
        return MHD_NO;
    if (!now->has_headers)
        return accept_headers(now, connection) ? MHD_YES : MHD_NO;
    if (*upload_size)
        return skip_body(now, upload_size) ? MHD_YES : MHD_NO;

    now->method = method;
    set_timeout(connection, 0);
    now->out = admission_respond(&now->way, respond, now);
    set_timeout(connection, IDLE_TIMEOUT_S);
    return deliver(connection, now, strcmp(method, "HEAD") == 0);
}

static void server_free(server *http) {
    connections_free(http->clients);
    work_lanes_free(&http->making);
    free(http);
}

server *server_start(const api *from, const gate *rules, int listening_fd) {
    server *http = must_alloc(sizeof *http);
    *http = (server){.from = from, .rules = rules, .clients = connections_new()};
    work_lanes_init(&http->making);

    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listening_fd, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)connections_capacity(http->clients), NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)note_connection, http},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)begin_exchange, http},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)end_exchange, http},
        {MHD_OPTION_END, 0, NULL},
    };

    http->daemon = MHD_start_daemon(flags, 0, NULL, NULL, handle, http, MHD_OPTION_ARRAY, options,
                                    MHD_OPTION_END);
    if (http->daemon)
        return http;

    log_message("cannot start the HTTP server");
    server_free(http);
    return NULL;
}

void server_stop(server *http) {
    if (!http)
        return;

    MHD_stop_daemon(http->daemon);
    server_free(http);
}
