/* What is particular to the trainer_state.json of Hugging Face's Trainer. */
#ifndef FORMATS_TEXT_TRAINER_STATE_H
#define FORMATS_TEXT_TRAINER_STATE_H

#include "base/json_scan.h"
#include "formats/text/rows.h"

/* The key of the array that has its rows. */
#define TRAINER_STATE_HISTORY "log_history"

/* The column for a key of a row, under the name that the Trainer gives it in TensorBoard. */
column *trainer_state_column(rows *into, span key, buffer *scratch);

/* Given a scalar from outside the rows, adds it as a setting if it is one. */
void trainer_state_add_setting(rows *into, span name, const json_token *value);

#endif
