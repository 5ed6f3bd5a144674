/* An error response, written straight to a socket. libmicrohttpd cannot send one before it has a
 * whole request, nor when the request has filled the connection's memory.
 */
#ifndef HTTP_REJECT_H
#define HTTP_REJECT_H

#include "http/response.h"

/* Sends a small response, frees it, and shuts the socket down but does not close it. A client that
 * is still sending would miss the response, so its bytes are discarded for up to `linger_s`.
 */
void reject_connection(int fd, response *out, double linger_s);

#endif
