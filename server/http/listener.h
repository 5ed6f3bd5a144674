/* The listening socket: a TCP port, or a Unix socket. */
#ifndef HTTP_LISTENER_H
#define HTTP_LISTENER_H

#include <stdbool.h>
#include <sys/stat.h>

enum { DEFAULT_PORT = 6006, PORT_UNSET = -1 };

typedef struct {
    const char *host; /* an address or a name; NULL for 127.0.0.1 */
    bool binds_all;
    int port; /* 0 is any free one, and PORT_UNSET the first free one from DEFAULT_PORT */
    const char *socket_path; /* if not NULL, in place of the others */
} listener_options;

/* Who can connect. */
typedef enum { REACH_OWNER, REACH_LOOPBACK, REACH_NETWORK } listener_reach;

typedef struct {
    int fd; /* whoever accepts on it closes it */
    listener_reach reach;
    bool is_everywhere; /* on every address of the machine */
    const char *host;   /* by which this machine reaches it; NULL for a Unix socket */
    int port;
    char *origin; /* its URL, up to the path */

    const char *socket_path;
    struct stat socket_file;
} listener;

/* Borrows the options' strings. Returns false, with the reason logged. Free it either way. */
bool listener_open(listener *opened, const listener_options *where);

/* Removes a Unix socket's file. Accepts a zeroed listener. */
void listener_free(listener *opened);

/* Whether the text is a numeric loopback address. */
bool listener_is_loopback(const char *address_text);

#endif
