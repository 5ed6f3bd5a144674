/* The listening socket. */
#ifndef HTTP_LISTENER_H
#define HTTP_LISTENER_H

enum { DEFAULT_PORT = 6006, PORT_UNSET = -1 };

typedef struct {
    int fd;    /* -1 on failure, with the reason logged */
    char *url; /* ends in a slash; the caller frees it */
} listener;

/* `host` must be a loopback address or name. Port 0 is any free one, and PORT_UNSET is the first
 * free one from DEFAULT_PORT.
 */
listener listener_open(const char *host, int port);

#endif
