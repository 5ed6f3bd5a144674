/* What stat says about whether a file or folder is still as we last saw it. */
#ifndef OS_STAMP_H
#define OS_STAMP_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "base/bytes.h"

#ifdef __APPLE__
#define MODIFIED_TIME st_mtimespec
#define CHANGED_TIME st_ctimespec
#else
#define MODIFIED_TIME st_mtim
#define CHANGED_TIME st_ctim
#endif

typedef struct {
    uint64_t device, inode;
} identity;

typedef struct {
    identity id;
    uint64_t size;
    int64_t modified_s, modified_ns, changed_s, changed_ns;
} stamp;

static inline stamp stamp_of(const struct stat *status) {
    return (stamp){{(uint64_t)status->st_dev, status->st_ino},
                   (uint64_t)status->st_size,
                   status->MODIFIED_TIME.tv_sec,
                   status->MODIFIED_TIME.tv_nsec,
                   status->CHANGED_TIME.tv_sec,
                   status->CHANGED_TIME.tv_nsec};
}

static inline double stamp_modified_time(const stamp *of) {
    return (double)of->modified_s + (double)of->modified_ns / 1e9;
}

static inline bool identity_equal(identity a, identity b) {
    return a.device == b.device && a.inode == b.inode;
}

/* For a map. */
static inline span identity_key(const identity *id) {
    return (span){(const uint8_t *)id, sizeof *id};
}

static inline bool stamp_equal(const stamp *a, const stamp *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

#endif
