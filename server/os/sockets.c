#include "os/sockets.h"

#include <sys/socket.h>

int socket_open(int family) {
    return socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

ssize_t socket_send_now(int fd, span bytes) {
    return send(fd, bytes.data, bytes.size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

ssize_t socket_receive_now(int fd, void *into, size_t room) {
    return recv(fd, into, room, MSG_DONTWAIT);
}
