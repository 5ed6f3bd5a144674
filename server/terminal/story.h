/* Boils a trial's findings and notes down to a few lines, causes first. When 500 tags go NaN in one
 * step, that is one line, and what merely followed from an error is only counted.
 */
#ifndef TERMINAL_STORY_H
#define TERMINAL_STORY_H

#include "terminal/ranking.h"

enum { GROUP_NAMED = 4 };

/* Findings that say the same of the same step, or one note. */
typedef struct {
    const finding *named[GROUP_NAMED]; /* the first is the one to describe; losses come early */
    size_t count;
    bool is_chosen;
} finding_group;

typedef LIST(finding_group) finding_group_list;

/* Borrows from the trial's verdicts. */
typedef struct {
    finding_list all;     /* shallow copies, whose run_index is a place among the trial's runs */
    const finding *first; /* the earliest error, or NULL */
    finding_group_list findings; /* the chosen, in time order */
    finding_group_list notes;    /* the chosen, causes first */
    size_t left_out[FINDING_KIND_COUNT];
} story;

story story_of(const ranked *subject);
void story_free(story *told);

/* What the story is about: the first error, or else a note, or else a warning. NULL if nothing. */
const finding_group *story_lead(const story *told);

#endif
