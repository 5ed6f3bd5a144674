/* Serves the page and the API over libmicrohttpd.
 *
 * Each connection has a thread with a small stack. Waiting for the load, for an event or for a slow
 * disk can then simply block, and holds up nobody else.
 */
#ifndef HTTP_SERVER_H
#define HTTP_SERVER_H

#include "http/gate.h"

typedef struct server server;

/* Takes over the listening socket, and borrows the rest. Returns NULL, with the reason logged. */
server *server_start(const api *from, const gate *rules, int listening_fd);

/* Close the store first, or this waits for the event streams. Accepts NULL. */
void server_stop(server *http);

#endif
