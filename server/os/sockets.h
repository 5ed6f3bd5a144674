/* Sockets that never block. */
#ifndef OS_SOCKETS_H
#define OS_SOCKETS_H

#include <sys/types.h>

#include "base/bytes.h"

/* A stream socket that no child process inherits. Returns -1 and sets errno on failure. */
int socket_open(int family);

/* As send and recv, on any socket, but these do not wait. */
ssize_t socket_send_now(int fd, span bytes);
ssize_t socket_receive_now(int fd, void *into, size_t room);

#endif
