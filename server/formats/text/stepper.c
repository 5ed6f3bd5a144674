#include "formats/text/stepper.h"

#include <math.h>

/* Past this many, a resume goes back to the last epoch that is known. */
enum { MAX_EPOCHS = 1 << 16 };

static const int64_t MAX_CARRY = INT64_C(1) << 61;

static void note_epoch(stepper *state, double epoch, int64_t base) {
    if (state->epochs.count < MAX_EPOCHS &&
        (!state->epochs.count || epoch > state->epochs.items[state->epochs.count - 1].epoch))
        *list_add(&state->epochs) = (epoch_start){epoch, base};
}

/* Forgets the epochs from this one on, and returns where the first of them began. */
static int64_t go_back_to(stepper *state, double epoch, int64_t otherwise) {
    while (state->epochs.count && state->epochs.items[state->epochs.count - 1].epoch >= epoch)
        otherwise = state->epochs.items[--state->epochs.count].base;
    return otherwise;
}

static void note_lead(stepper *state, row_place given, int64_t step) {
    if (state->has_lead && step > state->lead_step)
        state->stride = step - state->lead_step;
    state->rows_in_epoch = given.epoch == state->lead_epoch ? state->rows_in_epoch + 1 : 1;
    state->lead_epoch = given.epoch;
    state->lead_step = step;
    state->has_lead = true;
}

/* A count that falls as the epoch rises is one within the epoch, and goes on from the last step. */
static void update_carry(stepper *state, row_place given, int64_t count) {
    bool begins_again =
        count < state->lead_count || (count == state->lead_count && state->rows_in_epoch == 1);

    if (state->has_lead && given.epoch > state->lead_epoch && begins_again &&
        state->lead_step < MAX_CARRY)
        state->carry = state->lead_step + (count ? 0 : state->stride ? state->stride : 1);
    else if (state->has_lead && given.epoch < state->lead_epoch)
        state->carry = go_back_to(state, given.epoch, state->carry);
    if (given.epoch == floor(given.epoch))
        note_epoch(state, given.epoch, state->carry);
    state->lead_count = count;
}

int64_t stepper_count(stepper *state, row_place given) {
    if (isnan(given.step))
        return state->last;
    if (given.is_lead)
        update_carry(state, given, (int64_t)given.step);

    int64_t step = (int64_t)given.step + state->carry;
    if (given.is_lead)
        note_lead(state, given, step);
    else if (state->has_lead && step < state->lead_step && (given.is_held_out || state->carry))
        step = state->lead_step; /* it counts the batches of a validation */
    return state->last = step;
}

int64_t stepper_number(stepper *state, row_place given) {
    if (given.is_lead && state->has_lead && given.epoch < state->lead_epoch)
        state->next_number = go_back_to(state, given.epoch, state->next_number);
    if (given.is_new || !state->next_number)
        state->last = state->next_number++;

    if (given.is_lead && !isnan(given.epoch))
        note_epoch(state, given.epoch, state->last);
    if (given.is_lead)
        note_lead(state, given, state->last);
    return state->last;
}

void stepper_archive(stepper *state, archive *kept) {
    archive_bytes(kept, state, offsetof(stepper, epochs));
    archive_list(kept, &state->epochs);
}

void stepper_free(stepper *state) {
    list_free(&state->epochs);
}
