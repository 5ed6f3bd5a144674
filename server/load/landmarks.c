#include "load/landmarks.h"

#include "base/descriptor.h"

static bool stands(const landmark *mark, int fd) {
    uint8_t bytes[LANDMARK_MAX_BYTES];

    return !mark->size || (descriptor_read_at(fd, bytes, mark->size, mark->offset) &&
                           hash_bytes(0, (span){bytes, mark->size}) == mark->hash);
}

bool landmarks_stand(const landmarks *marks, int fd) {
    return stands(&marks->first, fd) && stands(&marks->last, fd);
}
