#include "os/sockets.h"

#include <poll.h>
#include <sys/socket.h>

void socket_abort(int fd) {
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    shutdown(fd, SHUT_RDWR);
}

bool socket_has_hung_up(int fd) {
    struct pollfd polled = {fd, 0, 0};
    return poll(&polled, 1, 0) > 0;
}
