/* HTTP without the socket: turns a request into a status, headers and the bytes to send. */
#ifndef HTTP_RESPONSE_H
#define HTTP_RESPONSE_H

#include "api/api.h"
#include "http/gzip.h"

/* A header that the client did not send is NULL. */
typedef struct {
    const char *method;
    request target;
    const char *accept_encoding, *if_none_match;
} http_request;

typedef struct {
    const char *name, *value; /* borrowed */
} header;

typedef struct {
    reply answer;
    LIST(header) headers;
    gzip *compressor;
    buffer ready; /* encoded, and to be sent from `sent` on */
    size_t sent;
} response;

bool http_method_is_allowed(const char *method);

/* May block, as api_answer does. A small body is whole in `ready` afterwards. */
response *response_new(const api *from, const http_request *asked);

/* A response that sends the reply, which it takes over, as it is. */
response *response_from_reply(reply answer);

void response_add_header(response *out, const char *name, const char *value);

/* Whether more follows what is in `ready`, so that the length is not known. */
bool response_is_streamed(const response *out);
bool response_is_live(const response *out);

/* Copies out the next bytes of the body, and returns how many. 0 is the end. May block. */
size_t response_read(response *out, char *into, size_t room);

void response_free(response *out);

#endif
