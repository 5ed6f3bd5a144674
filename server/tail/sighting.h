/* Decides, from one stamp after another, when a file or folder must be read again.
 *
 * File times are coarse, so a second change soon after the first may leave the stamp as it was.
 * What has just changed is therefore read again at each poll, until that can no longer happen.
 */
#ifndef TAIL_SIGHTING_H
#define TAIL_SIGHTING_H

#include <errno.h>
#include <math.h>

#include "base/clock.h"
#include "os/stamp.h"

/* A zeroed one has seen nothing. */
typedef struct {
    stamp last;
    double settles_s; /* by the monotonic clock; 0 once it has */
} sighting;

/* FAT keeps times to two seconds. */
enum { SETTLING_S = 3 };

/* Returns whether the thing may have changed since the last call. */
static inline bool sighting_update(sighting *seen, const stamp *now) {
    if (stamp_equal(now, &seen->last)) {
        bool is_unsettled = seen->settles_s > 0;
        if (is_unsettled && clock_monotonic_s() >= seen->settles_s)
            seen->settles_s = 0;
        return is_unsettled;
    }

    /* A file server's clock may be wrong, so it is believed only for want of an earlier stamp. */
    bool is_recent =
        seen->last.id.inode || fabs(clock_wall_s() - (double)now->changed_s) < SETTLING_S;
    *seen = (sighting){*now, is_recent ? clock_monotonic_s() + SETTLING_S : 0};
    return true;
}

/* Whether an errno says that nothing is at a path. */
static inline bool is_absence(int error) {
    return error == ENOENT || error == ENOTDIR || error == ELOOP;
}

/* Whether an errno may be a network file system's hiccup, which must not cost any points. */
static inline bool may_pass(int error) {
    return error && !is_absence(error) && error != EACCES && error != ENAMETOOLONG;
}

#endif
