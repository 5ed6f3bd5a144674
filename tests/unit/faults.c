#include "faults.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <zlib.h>

#include "os/files.h"
#include "store/batch.h"

_Thread_local fault_plan faults;

/* How many calls are under way that must not see a failure. */
static _Thread_local int sheltered;

static bool is_next_to_fail(void) {
    if (sheltered)
        return false;
    if (faults.has_failed)
        return faults.keeps_failing;

    faults.has_failed = faults.allocations_left && --faults.allocations_left == 0;
    return faults.has_failed;
}

/* The linker chooses these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

#define FAILS_WITH(failure, type, name, parameters, arguments)                                     \
    WRAP(type, name, parameters) {                                                                 \
        return is_next_to_fail() ? (errno = ENOMEM, (type)(failure)) : __real_##name arguments;    \
    }

#define SHELTERS(type, name, parameters, arguments)                                                \
    WRAP(type, name, parameters) {                                                                 \
        sheltered++;                                                                               \
        type result = __real_##name arguments;                                                     \
        sheltered--;                                                                               \
        return result;                                                                             \
    }

// clang-format off
FAILS_WITH(NULL, void *, malloc, (size_t size), (size))
FAILS_WITH(NULL, void *, calloc, (size_t count, size_t size), (count, size))
FAILS_WITH(NULL, void *, realloc, (void *old, size_t size), (old, size))
FAILS_WITH(NULL, cJSON *, cJSON_ParseWithLength, (const char *text, size_t size), (text, size))
FAILS_WITH(Z_MEM_ERROR, int, inflateInit2_, (z_streamp z, int bits, const char *version, int size),
           (z, bits, version, size))
FAILS_WITH(Z_MEM_ERROR, int, deflateInit2_,
           (z_streamp z, int level, int method, int bits, int memory, int strategy,
            const char *version, int size),
           (z, level, method, bits, memory, strategy, version, size))

SHELTERS(void *, must_alloc, (size_t size), (size))
SHELTERS(void *, must_zalloc, (size_t count, size_t size), (count, size))
SHELTERS(void *, must_realloc, (void *old, size_t size), (old, size))
SHELTERS(draft *, batch_draft, (batch *points, segment *part), (points, part))
SHELTERS(point *, batch_add, (batch *points, segment *part, const payload *place),
         (points, part, place))

WRAP(void, draft_make_room, (batch *points, draft *pending)) {
    sheltered++;
    __real_draft_make_room(points, pending);
    sheltered--;
}

WRAP(ssize_t, pread64, (int fd, void *into, size_t size, off_t offset)) {
    if (!faults.read_error || (uint64_t)offset < faults.read_error_from)
        return __real_pread64(fd, into, size, offset);
    errno = faults.read_error;
    return -1;
}

WRAP(int, file_open_regular, (const char *path, struct stat *status)) {
    if (!faults.open_error)
        return __real_file_open_regular(path, status);
    errno = faults.open_error;
    return -1;
}

WRAP(double, clock_wall_s, (void)) {
    return faults.wall_time > 0 ? faults.wall_time : __real_clock_wall_s();
}
// clang-format on

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
