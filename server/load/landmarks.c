#include "load/landmarks.h"

#include <unistd.h>

static bool stands(const landmark *mark, int fd) {
    uint8_t bytes[LANDMARK_MAX_BYTES];

    return !mark->size ||
           (pread(fd, bytes, mark->size, (off_t)mark->offset) == (ssize_t)mark->size &&
            hash_bytes(0, (span){bytes, mark->size}) == mark->hash);
}

bool landmarks_stand(const landmarks *marks, int fd) {
    return stands(&marks->first, fd) && stands(&marks->last, fd);
}
