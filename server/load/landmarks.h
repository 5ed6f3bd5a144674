/* Hashes of bytes that were read, by which to tell later whether this is still the same file. A
 * file made anew often gets the inode of the one just deleted.
 */
#ifndef LOAD_LANDMARKS_H
#define LOAD_LANDMARKS_H

#include "base/hash.h"

enum { LANDMARK_MAX_BYTES = 4096 };

typedef struct {
    uint64_t offset, hash;
    size_t size; /* 0 if there is none */
} landmark;

/* A zeroed pair has none yet. */
typedef struct {
    landmark first, last;
} landmarks;

/* Takes the bytes as they were read, at most LANDMARK_MAX_BYTES of them. */
static inline void landmarks_add(landmarks *marks, uint64_t offset, span bytes) {
    marks->last = (landmark){offset, hash_bytes(0, bytes), bytes.size};
    if (!marks->first.size)
        marks->first = marks->last;
}

/* Whether the file still has the first and the last of them. */
bool landmarks_stand(const landmarks *marks, int fd);

#endif
