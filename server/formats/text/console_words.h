/* The words that tell a line of progress from the other lines that a training prints. */
#ifndef FORMATS_TEXT_CONSOLE_WORDS_H
#define FORMATS_TEXT_CONSOLE_WORDS_H

#include "base/bytes.h"
#include "sample/role.h"

typedef enum {
    WORD_PLAIN,

    /* These count steps. Of several in a line, the one that is last here is the step. */
    WORD_BATCH, /* begins again in each epoch, even if the line names no epoch */
    WORD_STEPS, /* as often a length as a count */
    WORD_STEP,
    WORD_EPISODE,
    WORD_GLOBAL_STEP,

    WORD_EPOCH,
    WORD_RANK,
    WORD_GLOBAL,
    WORD_QUALIFIER, /* before `step` or `epoch`, it makes that some other number */
    WORD_BEST,
    WORD_TRAIN,
    WORD_VALIDATION,
    WORD_TEST,
    WORD_LEVEL,   /* ends a logger's prefix */
    WORD_MESSAGE, /* what follows it is a message, whose numbers are no measurements */
    WORD_PROSE,   /* belongs in a sentence, and in no name */
    WORD_LINK,    /* may join the words of a name */
    WORD_IS,
    WORD_BEGIN,
    WORD_SETTING,
    WORD_IGNORED, /* names a number that measures nothing */
    WORD_KIND_COUNT
} word_kind;

/* In any letter case. */
word_kind word_kind_of(span word);

data_split word_split(word_kind kind);

static inline bool word_counts_steps(word_kind kind) {
    return kind >= WORD_BATCH && kind <= WORD_GLOBAL_STEP;
}

/* Whether a name with a metric's word in it is that of a setting, as `cls_loss_factor` is. */
bool name_is_setting(const char *name);

/* Whether it is that of a record, such as `best_loss`, which starts out infinite. */
bool name_is_record(const char *name);

#endif
