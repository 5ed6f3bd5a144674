/* Boils a run's findings down to a few lines. When 500 tags go NaN in one step, that is one group,
 * and when they go one by one, only the groups that matter most are kept.
 */
#ifndef TERMINAL_FINDING_GROUPS_H
#define TERMINAL_FINDING_GROUPS_H

#include "health/health.h"

enum { GROUP_NAMED = 4 };

/* Findings that say the same of the same step. Borrows from the verdict. */
typedef struct {
    const finding *named[GROUP_NAMED]; /* the first is the one to describe; losses come early */
    size_t count;
    bool is_chosen;
} finding_group;

typedef LIST(finding_group) finding_group_list;

/* The chosen groups, in time order. `*left_out` is how many findings they do not cover. */
finding_group_list finding_groups_choose(const verdict *judged, size_t *left_out);

#endif
