#include "http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "os/sockets.h"

enum {
    PORTS_TO_TRY = 100,
    LOOPBACK_NETWORK = 127,
    MAPPED_V4_OFFSET = 12,
};

static const char LOOPBACK[] = "127.0.0.1";

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

static bool is_v6(const address *where) {
    return where->any.sa_family == AF_INET6;
}

static bool parse_address(const char *text, address *where) {
    *where = (address){.v6.sin6_family = AF_INET6};
    if (inet_pton(AF_INET6, text, &where->v6.sin6_addr) == 1)
        return true;

    where->v4.sin_family = AF_INET;
    return inet_pton(AF_INET, text, &where->v4.sin_addr) == 1;
}

static bool is_loopback(const address *where) {
    const struct in6_addr *v6 = &where->v6.sin6_addr;

    if (!is_v6(where))
        return ntohl(where->v4.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
    return IN6_IS_ADDR_LOOPBACK(v6) ||
           (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[MAPPED_V4_OFFSET] == LOOPBACK_NETWORK);
}

static bool is_wildcard(const address *where) {
    return is_v6(where) ? IN6_IS_ADDR_UNSPECIFIED(&where->v6.sin6_addr)
                        : where->v4.sin_addr.s_addr == INADDR_ANY;
}

bool listener_is_loopback(const char *address_text) {
    address where;
    return parse_address(address_text, &where) && is_loopback(&where);
}

/* Of a name's addresses this takes an IPv4 one if it can, since more clients reach those. */
static bool resolve(const char *host, address *where) {
    if (parse_address(strcmp(host, "localhost") == 0 ? LOOPBACK : host, where))
        return true;

    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM}, *found;
    int error = getaddrinfo(host, NULL, &wanted, &found);
    if (error) {
        log_message("--host %s is not an address or a known name: %s", host, gai_strerror(error));
        return false;
    }

    const struct addrinfo *best = found;
    while (best->ai_family != AF_INET && best->ai_next)
        best = best->ai_next;
    memcpy(where, best->ai_addr, best->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

/* The address that stands for all, of both families where the machine has IPv6. */
static const char *every_address(void) {
    int probe = socket_open(AF_INET6);
    if (probe < 0)
        return "0.0.0.0";

    close(probe);
    return "::";
}

static in_port_t *port_of(address *where) {
    return is_v6(where) ? &where->v6.sin6_port : &where->v4.sin_port;
}

/* Returns -1, and keeps errno. */
static int abandon(int fd) {
    int error = errno;

    close(fd);
    errno = error;
    return -1;
}

/* Returns -1 and sets errno on failure. On success the address has the port that was given out. */
static int listen_on(address *where, int port) {
    int fd = socket_open(where->any.sa_family), yes = 1, no = 0;
    socklen_t size = is_v6(where) ? sizeof where->v6 : sizeof where->v4;
    if (fd < 0)
        return -1;

    *port_of(where) = htons((uint16_t)port);
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (is_v6(where))
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);

    bool listens = bind(fd, &where->any, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
                   getsockname(fd, &where->any, &size) == 0;
    return listens ? fd : abandon(fd);
}

static bool open_port(listener *opened, const char *host, int port) {
    address where;
    if (!resolve(host, &where))
        return false;

    int tried = port == PORT_UNSET ? DEFAULT_PORT : port;
    int last = port == PORT_UNSET ? DEFAULT_PORT + PORTS_TO_TRY - 1 : port;
    opened->fd = listen_on(&where, tried);
    while (opened->fd < 0 && errno == EADDRINUSE && tried < last)
        opened->fd = listen_on(&where, ++tried);
    if (opened->fd < 0) {
        log_message("cannot listen on %s port %d: %s; %s", host, tried, strerror(errno),
                    errno == EADDRINUSE || errno == EACCES
                        ? "choose another with --port, or any with --port 0"
                        : "--host must be an address of this machine");
        return false;
    }

    opened->reach = is_loopback(&where) ? REACH_LOOPBACK : REACH_NETWORK;
    opened->is_everywhere = is_wildcard(&where);
    opened->host = opened->is_everywhere ? LOOPBACK : host;
    opened->port = ntohs(*port_of(&where));
    opened->origin = strchr(opened->host, ':')
                         ? must_format("http://[%s]:%d", opened->host, opened->port)
                         : must_format("http://%s:%d", opened->host, opened->port);
    return true;
}

/* A server that was killed leaves its socket behind. Returns why the path is taken, if it is. */
static const char *clear_stale_socket(const struct sockaddr_un *where) {
    struct stat status;
    if (lstat(where->sun_path, &status) != 0)
        return NULL;
    if (!S_ISSOCK(status.st_mode))
        return "something that is not a socket is there";

    int probe = socket_open(AF_UNIX);
    if (probe < 0)
        return strerror(errno);

    int error = connect(probe, (const struct sockaddr *)where, sizeof *where) == 0 ? 0 : errno;
    close(probe);
    if (error == ECONNREFUSED)
        return unlink(where->sun_path) == 0 ? NULL : strerror(errno);
    return !error || error == EAGAIN ? "it is in use by another server" : strerror(error);
}

/* Returns why it failed, if it did. */
static const char *listen_at(listener *opened, const char *path) {
    struct sockaddr_un where = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof where.sun_path)
        return "a socket's path can have at most 107 bytes";

    memcpy(where.sun_path, path, strlen(path) + 1);
    const char *fault = clear_stale_socket(&where);
    if (fault)
        return fault;

    int fd = socket_open(AF_UNIX);
    if (fd < 0)
        return strerror(errno);

    if (bind(fd, (const struct sockaddr *)&where, sizeof where) == 0 &&
        lstat(path, &opened->socket_file) == 0)
        opened->socket_path = path;

    /* Nobody can connect before `listen`, and by then the mode is set. */
    bool listens =
        opened->socket_path && chmod(path, S_IRUSR | S_IWUSR) == 0 && listen(fd, SOMAXCONN) == 0;
    opened->fd = listens ? fd : abandon(fd);
    return listens ? NULL : strerror(errno);
}

static bool open_unix_socket(listener *opened, const char *path) {
    const char *fault = listen_at(opened, path);
    if (fault) {
        log_message("cannot listen on --socket %s: %s", path, fault);
        return false;
    }

    /* As nginx writes it. */
    opened->origin = must_format("http://unix:%s:", path);
    opened->reach = REACH_OWNER;
    return true;
}

bool listener_open(listener *opened, const listener_options *where) {
    *opened = (listener){.fd = -1};
    if (where->socket_path)
        return open_unix_socket(opened, where->socket_path);

    const char *host = where->host ? where->host : LOOPBACK;
    return open_port(opened, where->binds_all ? every_address() : host, where->port);
}

void listener_free(listener *opened) {
    struct stat now;

    /* Another server may have taken the path meanwhile. */
    if (opened->socket_path && lstat(opened->socket_path, &now) == 0 &&
        now.st_dev == opened->socket_file.st_dev && now.st_ino == opened->socket_file.st_ino)
        unlink(opened->socket_path);
    free(opened->origin);
}
