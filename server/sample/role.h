/* What a tag is about, guessed from its name. This is the only place that guesses: the verdict, the
 * terminal and the page all go by it.
 */
#ifndef SAMPLE_ROLE_H
#define SAMPLE_ROLE_H

#include "base/list.h"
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

/* How much a loss or a score says of the whole training. */
typedef enum {
    PART_TOTAL,     /* its name says no more than "the loss" */
    PART_TERM,      /* such as box_loss */
    PART_AUXILIARY, /* such as a KL term or a minimum, which may worsen while all is well */
} loss_part;

typedef struct {
    tag_role role;
    data_split split;
    direction better;
    loss_part part;
    bool may_be_loss; /* a score, such as MSE, that is the loss where no tag is called so */

    /* The tag is a sign of reinforcement learning or of a GAN, where no loss measures progress. */
    bool is_game;
} tag_meaning;

/* What `--role GLOB=ROLE` says. The last that matches wins. */
typedef struct {
    char *glob; /* owned */
    tag_role role;
} role_override;

typedef LIST(role_override) role_overrides;

tag_meaning role_guess(const char *tag, sample_kind kind);

/* The guess, unless the user has said otherwise. */
tag_meaning role_of(const role_overrides *given, const char *tag, sample_kind kind);

/* Adds "GLOB=ROLE", where the role may be "none". Returns false if the text is not of that form. */
bool role_overrides_add(role_overrides *given, const char *text);
void role_overrides_free(role_overrides *given);

/* Whether frameworks log the tag more than once at a step as a matter of course. */
bool role_repeats_steps(const char *tag);

/* The split that a run's folder is named after, as Keras's `train` and `validation` are. */
data_split split_of_folder(const char *name);

static inline bool split_is_held_out(data_split split) {
    return split == SPLIT_VALIDATION || split == SPLIT_TEST;
}

/* These are NULL for the first of each. */
const char *role_name(tag_role role);
const char *split_name(data_split split);
const char *direction_name(direction better);

const char *loss_part_name(loss_part part);

#endif
