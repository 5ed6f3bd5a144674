/* HTTP without the socket: turns a request into a status, headers and the bytes to send. */
#ifndef HTTP_RESPONSE_H
#define HTTP_RESPONSE_H

#include "api/api.h"
#include "base/gzip.h"

/* The statuses that no route gives. */
enum {
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_BODY_TOO_LARGE = 413,
    STATUS_URL_TOO_LONG = 414,
    STATUS_HEADERS_TOO_LARGE = 431,
};

/* A header that the client did not send is NULL. */
typedef struct {
    const char *method;
    request target;
    const char *accept_encoding, *if_none_match;
    const char *host, *authorization, *cookie, *forwarded_proto;

    /* If it is set, it is called before the API answers, and may block. False calls that off. */
    bool (*begin_work)(void *context, api_work work);
    void *context;
} http_request;

typedef struct {
    const char *name; /* static */
    char *value;      /* owned */
} header;

typedef struct {
    reply answer;
    LIST(header) headers;
    gzip *compressor;
    buffer ready; /* encoded, and to be sent from `sent` on */
    size_t sent;
} response;

bool http_method_is_allowed(const char *method);

/* Whether it asks for one of the page's files, and so for nothing of the logs. */
bool response_is_for_page(const http_request *asked);

/* May block, as api_answer does. A small body is whole in `ready` afterwards. */
response *response_new(const api *from, const http_request *asked);

/* A response that sends the reply, which it takes over, as it is. */
response *response_from_reply(reply answer);

/* The location must be escaped. */
response *response_redirect(const char *location);

/* Copies the value. */
void response_add_header(response *out, const char *name, const char *value);

/* Whether more follows what is in `ready`. */
bool response_is_streamed(const response *out);
bool response_is_live(const response *out);

#define RESPONSE_SIZE_UNKNOWN UINT64_MAX

/* Of the whole body. Ask before any of it is read. */
uint64_t response_size(const response *out);

/* About what it keeps while it waits for the client, beyond the few buffers that any has. */
size_t response_held_bytes(const response *out);

/* Whether all in `ready` is sent, and more is to come. The second makes that, and may block. */
bool response_needs_piece(const response *out);
void response_make_piece(response *out);

/* Copies out the next bytes of the body, and returns how many. 0 is the end. May block. */
size_t response_read(response *out, char *into, size_t room);

/* Whether that end came early, as reply_fault explains. The client must be made to notice. */
bool response_has_failed(const response *out);

void response_free(response *out);

#endif
