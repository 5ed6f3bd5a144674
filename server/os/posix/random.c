#include "os/random.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"

bool random_fill(void *bytes, size_t size) {
    int fd = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;

    errno = EIO; /* for a read that ends early with no error */
    bool is_filled = descriptor_read(fd, bytes, size) == size;
    close(fd);
    return is_filled;
}
