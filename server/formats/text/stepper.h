/* Gives each row of a text log its step, from what it and the rows before it say. */
#ifndef FORMATS_TEXT_STEPPER_H
#define FORMATS_TEXT_STEPPER_H

#include "base/archive.h"

/* What a row says of its place. A number is NaN if the row has none. */
typedef struct {
    double step, epoch;
    bool is_lead; /* it is a training row with the lead column */
    bool is_held_out;
    bool is_new; /* if rows are numbered: it takes the next number, and not the last */
} row_place;

typedef struct {
    double epoch;
    int64_t base; /* the number of its first row, or what is added to its own count */
} epoch_start;

/* A zeroed one has seen no row. */
typedef struct {
    int64_t last; /* the step of the last row that had one of its own */
    int64_t next_number;
    int64_t stride; /* between the last two lead rows */

    /* Of the last lead row. */
    bool has_lead;
    int64_t lead_step, lead_count;
    double lead_epoch;
    size_t rows_in_epoch;

    int64_t carry;            /* where the count begins again each epoch */
    LIST(epoch_start) epochs; /* last, for stepper_archive */
} stepper;

/* For a file with a step column, whose value must be a whole number if the row has it. */
int64_t stepper_count(stepper *state, row_place given);

/* For a file with none. */
int64_t stepper_number(stepper *state, row_place given);

void stepper_archive(stepper *state, archive *kept);
void stepper_free(stepper *state);

#endif
