/* A refusal, written straight to a socket. libmicrohttpd cannot send one before it has a whole
 * request, nor when the request has filled the connection's memory.
 */
#ifndef HTTP_LAST_WORD_H
#define HTTP_LAST_WORD_H

#include "http/response.h"

/* Sends a small response, frees it, and shuts the socket down but does not close it. A client that
 * is still sending would miss the response, so its bytes are discarded for up to `linger_s`.
 */
void last_word_send(int fd, response *out, double linger_s);

#endif
