#include "http/reject.h"

#include <math.h>
#include <microhttpd.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "os/sockets.h"

enum { DISCARD_BYTES = 16 * 1024 };

static void discard_input(int fd, double deadline_s) {
    struct pollfd input = {fd, POLLIN, 0};
    char unread[DISCARD_BYTES];

    for (double left_s; (left_s = deadline_s - clock_monotonic_s()) > 0;) {
        if (poll(&input, 1, (int)ceil(left_s * 1000)) <= 0 ||
            socket_receive_now(fd, unread, sizeof unread) <= 0)
            break;
    }
}

void reject_connection(int fd, response *out, double linger_s) {
    int status = out->answer.status;
    buffer bytes = {0};

    buffer_printf(&bytes, "HTTP/1.1 %d %s\r\n", status,
                  MHD_get_reason_phrase_for((unsigned)status));
    for (size_t i = 0; i < out->headers.count; i++)
        buffer_printf(&bytes, "%s: %s\r\n", out->headers.items[i].name,
                      out->headers.items[i].value);
    buffer_printf(&bytes, "Content-Length: %zu\r\nConnection: close\r\n\r\n", out->ready.size);
    buffer_append(&bytes, out->ready.data, out->ready.size);
    socket_send_now(fd, buffer_span(&bytes));
    buffer_free(&bytes);
    response_free(out);

    shutdown(fd, SHUT_WR);
    discard_input(fd, clock_monotonic_s() + linger_s);
    shutdown(fd, SHUT_RDWR);
}
