/* Sockets that never block. */
#ifndef OS_SOCKETS_H
#define OS_SOCKETS_H

#include <sys/types.h>

#include "base/bytes.h"

/* A stream socket that no child process inherits. Returns -1 and sets errno on failure. */
int socket_open(int family);

/* Has the system take only about so many bytes that it cannot send yet, and not megabytes. A writer
 * can then tell a slow reader from one that has stopped.
 */
void socket_limit_unsent(int fd, int bytes);

/* Shuts it down. Closing it then drops what is unsent, and the peer sees an error. */
void socket_abort(int fd);

/* Whether it has been reset or shut down. */
bool socket_has_hung_up(int fd);

/* As send and recv, on any socket, but these do not wait. They may leave it non-blocking. SIGPIPE
 * must be ignored.
 */
ssize_t socket_send_now(int fd, span bytes);
ssize_t socket_receive_now(int fd, void *into, size_t room);

#endif
