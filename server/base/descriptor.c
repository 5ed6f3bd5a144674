#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

int descriptor_write(int fd, span bytes) {
    while (bytes.size) {
        ssize_t written = write(fd, bytes.data, bytes.size);
        if (written >= 0)
            bytes = span_after(bytes, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

size_t descriptor_read(int fd, void *into, size_t size) {
    size_t done = 0;

    while (done < size) {
        ssize_t got = read(fd, (char *)into + done, size - done);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            break;
    }
    return done;
}

static bool finish_pair(int result, int ends[2]) {
    for (int i = 0; i < 2; i++) {
        if (result == 0)
            fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        else
            ends[i] = -1;
    }
    return result == 0;
}

bool descriptor_read_at(int fd, void *into, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)into + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

int descriptor_write_at(int fd, span bytes, uint64_t offset) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = pwrite(fd, bytes.data + done, bytes.size - done, (off_t)(offset + done));
        if (written == 0 || (written < 0 && errno != EINTR))
            return written ? errno : ENOSPC;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

bool descriptor_pipe(int ends[2]) {
    return finish_pair(pipe(ends), ends);
}

bool descriptor_socket_pair(int ends[2]) {
    return finish_pair(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), ends);
}

void descriptor_close(int *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
