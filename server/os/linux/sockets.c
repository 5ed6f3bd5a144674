#include "os/sockets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

int socket_open(int family) {
    return socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* A Unix socket refuses it, and has a small buffer anyway. */
void socket_limit_unsent(int fd, int bytes) {
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

ssize_t socket_send_now(int fd, span bytes) {
    return send(fd, bytes.data, bytes.size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

ssize_t socket_receive_now(int fd, void *into, size_t room) {
    return recv(fd, into, room, MSG_DONTWAIT);
}
