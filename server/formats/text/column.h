/* A named value of a text log's rows, and all that is known of tools' names for such values. */
#ifndef FORMATS_TEXT_COLUMN_H
#define FORMATS_TEXT_COLUMN_H

#include "base/archive.h"
#include "load/tags.h"
#include "sample/role.h"

typedef enum {
    COLUMN_VALUE,
    COLUMN_STEP,
    COLUMN_EPOCH,   /* may be the step too */
    COLUMN_COUNT,   /* may be the step, but other files have such counts too */
    COLUMN_INDEX,   /* the step for want of a better one, and never a value */
    COLUMN_TIME,    /* the row's time if it holds a date or a Unix time, and else a value */
    COLUMN_MODE,    /* tells training rows from validation rows */
    COLUMN_SETTING, /* a constant that is a hyperparameter */
    COLUMN_IGNORED, /* a number that measures nothing */
    COLUMN_OF_DATA, /* a value, but a sign of a data set or of a table of results */
} column_use;

typedef struct {
    column_use use;
    int step_rank; /* the column with the highest is the step; 0 if it cannot be */
    tag_meaning meaning;
    uint64_t name_hash;
    uint64_t last_row; /* see rows_add */

    /* For glance.c. */
    size_t numbers, texts;
    uint64_t text_hash;
    bool has_varied_text, has_fraction;

    /* For placer.c. */
    tag_state *tag;
    track *open;
    uint64_t generation;
    int64_t last_step;
    uint64_t last_attempt; /* in which it had that step; 0 if it has had none */
    bool is_in_lead_rows;

    size_t name_size;
    char name[]; /* as it is in the file, and with a NUL after it */
} column;

/* The caller frees it. */
column *column_new(span name);

/* What it has seen in the rows. Its tag is looked up again. */
void column_archive(column *of, archive *kept);

/* Whether a name says that a training has measured it, as `loss` and `val_acc` do. */
bool column_is_metric(const column *of);

/* The Unix time in seconds that a value of the column stands for, or 0 if it is none. */
double column_time(const column *of, double value);

static inline span column_name(const column *of) {
    return (span){(const uint8_t *)of->name, of->name_size};
}

#endif
