/* The Common Gateway Interface: a request from the environment, a response on standard output. */
#ifndef HTTP_CGI_H
#define HTTP_CGI_H

#include "http/response.h"

/* What an ETag says of an answer. It carries its own expiry, since nothing is kept between requests
 * and a run can go quiet with no change to its files.
 */
typedef struct {
    uint64_t id;
    double valid_until; /* a wall time, or infinity */
} cgi_version;

/* Borrows from the environment. Free its target with request_free. */
http_request cgi_read_request(void);

/* The id of this request's answer, for logs with the given fingerprint. */
uint64_t cgi_version_id(uint64_t fingerprint);

/* Whether the client has an answer with this id that still holds. If so, fills in its expiry. */
bool cgi_client_has(const http_request *asked, cgi_version *version);

/* Frees the response. `version` may be NULL. */
void cgi_send(response *out, const cgi_version *version);

void cgi_send_error(const char *message);

/* The page's URLs are relative, so its own must lie below the program's. */
void cgi_send_to_folder(void);

#endif
