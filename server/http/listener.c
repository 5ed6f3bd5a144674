#include "http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"

enum { PORTS_TO_TRY = 100, LOOPBACK_NETWORK = 127 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

static bool parse_loopback(const char *host, address *where) {
    *where = (address){.v6.sin6_family = AF_INET6};
    if (inet_pton(AF_INET6, host, &where->v6.sin6_addr) == 1)
        return IN6_IS_ADDR_LOOPBACK(&where->v6.sin6_addr);

    where->v4.sin_family = AF_INET;
    const char *numeric = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    return inet_pton(AF_INET, numeric, &where->v4.sin_addr) == 1 &&
           ntohl(where->v4.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

static in_port_t *port_of(address *where) {
    return where->any.sa_family == AF_INET6 ? &where->v6.sin6_port : &where->v4.sin_port;
}

/* Returns -1 and sets errno on failure. On success the address has the port that was given out. */
static int listen_on(address *where, int port) {
    int fd = socket(where->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), yes = 1;
    socklen_t size = where->any.sa_family == AF_INET6 ? sizeof where->v6 : sizeof where->v4;
    if (fd < 0)
        return -1;

    *port_of(where) = htons((uint16_t)port);
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (bind(fd, &where->any, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, &where->any, &size) == 0)
        return fd;

    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

listener listener_open(const char *host, int port) {
    address where;
    if (!parse_loopback(host, &where)) {
        log_message("--host %s is not a loopback address; to reach tailboard from another machine, "
                    "use a tunnel: ssh -L %d:127.0.0.1:%d HOST",
                    host, DEFAULT_PORT, DEFAULT_PORT);
        return (listener){.fd = -1};
    }

    int tried = port == PORT_UNSET ? DEFAULT_PORT : port;
    int last = port == PORT_UNSET ? DEFAULT_PORT + PORTS_TO_TRY - 1 : port;
    int fd = listen_on(&where, tried);
    while (fd < 0 && errno == EADDRINUSE && tried < last)
        fd = listen_on(&where, ++tried);
    if (fd < 0) {
        log_message("cannot listen on %s port %d: %s; choose another with --port, or any with "
                    "--port 0",
                    host, tried, strerror(errno));
        return (listener){.fd = -1};
    }

    bool is_v6 = where.any.sa_family == AF_INET6;
    return (listener){fd, must_format("http://%s%s%s:%d/", is_v6 ? "[" : "", host, is_v6 ? "]" : "",
                                      ntohs(*port_of(&where)))};
}
