/* What a tag is about, guessed from its name. This is the only place that guesses: the verdict, the
 * terminal and the page all go by it.
 */
#ifndef SAMPLE_ROLE_H
#define SAMPLE_ROLE_H

#include "sample/kind.h"

typedef enum {
    ROLE_NONE,
    ROLE_LOSS,
    ROLE_SCORE,
    ROLE_GRADIENT,
    ROLE_WEIGHT,
    ROLE_ACTIVATION,
    ROLE_LEARNING_RATE,
    ROLE_COUNTER,
    ROLE_SPEED,
    ROLE_SYSTEM,
    ROLE_COUNT
} tag_role;

/* The data that a value was measured on. */
typedef enum { SPLIT_NONE, SPLIT_TRAIN, SPLIT_VALIDATION, SPLIT_TEST } data_split;

typedef enum { BETTER_NEITHER, BETTER_LOWER, BETTER_HIGHER } direction;

typedef struct {
    tag_role role;
    data_split split;
    direction better;
} tag_meaning;

tag_meaning role_guess(const char *tag, sample_kind kind);

static inline bool split_is_held_out(data_split split) {
    return split == SPLIT_VALIDATION || split == SPLIT_TEST;
}

/* These are NULL for the first of each. */
const char *role_name(tag_role role);
const char *split_name(data_split split);
const char *direction_name(direction better);

#endif
