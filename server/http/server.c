#include "http/server.h"

#include <microhttpd.h>
#include <stdatomic.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "http/response.h"

enum {
    MAX_CONNECTIONS = 512,
    /* At the connection limit new clients get no answer, so event streams must leave them room. */
    MAX_LIVE_STREAMS = 384,
    IDLE_TIMEOUT_S = 120,
    /* Holds a request with all its parameters. The default has room for only about 400. */
    CONNECTION_MEMORY_BYTES = 256 * 1024,
    SEND_BYTES = 64 * 1024,
};

struct server {
    const api *from;
    struct MHD_Daemon *daemon;
    atomic_int live_streams;
};

/* One response on its way to a client. */
typedef struct {
    server *http;
    response *out;
    bool is_live;
} delivery;

static enum MHD_Result add_parameter(void *target, enum MHD_ValueKind kind, const char *name,
                                     size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    request_add_parameter(target, (span){(const uint8_t *)name, name_size},
                          (span){(const uint8_t *)value, value_size});
    return MHD_YES;
}

static const char *header_of(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* The time that we take to answer must not count as the client's idleness. */
static void set_timeout(struct MHD_Connection *connection, unsigned timeout_s) {
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, timeout_s);
}

static ssize_t read_body(void *context, uint64_t position, char *into, size_t room) {
    delivery *sending = context;
    size_t size = response_read(sending->out, into, room);

    (void)position;
    return size ? (ssize_t)size : MHD_CONTENT_READER_END_OF_STREAM;
}

static void end_delivery(void *context) {
    delivery *sending = context;

    if (sending->is_live)
        atomic_fetch_sub(&sending->http->live_streams, 1);
    response_free(sending->out);
    free(sending);
}

static delivery *start_delivery(server *http, response *out) {
    delivery *sending = must_alloc(sizeof *sending);

    *sending = (delivery){.http = http, .out = out, .is_live = response_is_live(out)};
    if (sending->is_live && atomic_fetch_add(&http->live_streams, 1) >= MAX_LIVE_STREAMS) {
        response_free(out);
        sending->out = response_from_reply(
            reply_error(STATUS_UNAVAILABLE, "%d event streams are open already", MAX_LIVE_STREAMS));
    }
    return sending;
}

static enum MHD_Result deliver(struct MHD_Connection *connection, delivery *sending, bool is_head) {
    const response *out = sending->out;
    uint64_t size = response_is_streamed(out) ? MHD_SIZE_UNKNOWN : out->ready.size;
    struct MHD_Response *queued =
        MHD_create_response_from_callback(size, SEND_BYTES, read_body, sending, end_delivery);
    if (!queued) {
        end_delivery(sending);
        return MHD_NO;
    }

    for (size_t i = 0; i < out->headers.count; i++)
        MHD_add_response_header(queued, out->headers.items[i].name, out->headers.items[i].value);

    /* libmicrohttpd 0.9.75 would follow the headers with the end of a chunked body. */
    if (is_head && size == MHD_SIZE_UNKNOWN)
        MHD_set_response_options(queued, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);

    enum MHD_Result result = MHD_queue_response(connection, (unsigned)out->answer.status, queued);
    MHD_destroy_response(queued);
    return result;
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    server *http = context;

    (void)version;
    (void)upload;

    /* The first call has only the headers, and an answer to it would turn keep-alive off. */
    if (!*state || *upload_size) {
        *state = http;
        *upload_size = 0;
        return MHD_YES;
    }

    http_request asked = {.method = method,
                          .target.path = path,
                          .accept_encoding = header_of(connection, "Accept-Encoding"),
                          .if_none_match = header_of(connection, "If-None-Match")};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &asked.target);

    set_timeout(connection, 0);
    response *out = response_new(http->from, &asked);
    set_timeout(connection, IDLE_TIMEOUT_S);

    request_free(&asked.target);
    return deliver(connection, start_delivery(http, out), strcmp(method, "HEAD") == 0);
}

server *server_start(const api *from, int listening_fd) {
    server *http = must_zalloc(1, sizeof *http);
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listening_fd, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        {MHD_OPTION_END, 0, NULL},
    };

    http->from = from;
    http->daemon = MHD_start_daemon(flags, 0, NULL, NULL, handle, http, MHD_OPTION_ARRAY, options,
                                    MHD_OPTION_END);
    if (http->daemon)
        return http;

    log_message("cannot start the HTTP server");
    free(http);
    return NULL;
}

void server_stop(server *http) {
    if (http)
        MHD_stop_daemon(http->daemon);
    free(http);
}
