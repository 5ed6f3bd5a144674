#include "os/sockets.h"

#include <fcntl.h>
#include <sys/socket.h>

static void stop_blocking(int fd) {
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

int socket_open(int family) {
    int fd = socket(family, SOCK_STREAM, 0);

    if (fd >= 0) {
        fcntl(fd, F_SETFD, FD_CLOEXEC);
        stop_blocking(fd);
    }
    return fd;
}

/* This counts what is on its way too, so it also limits the speed to a distant client. */
void socket_limit_unsent(int fd, int bytes) {
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
}

ssize_t socket_send_now(int fd, span bytes) {
    stop_blocking(fd);
    return send(fd, bytes.data, bytes.size, 0);
}

ssize_t socket_receive_now(int fd, void *into, size_t room) {
    stop_blocking(fd);
    return recv(fd, into, room, 0);
}
