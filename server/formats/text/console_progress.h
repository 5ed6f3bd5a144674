/* Makes rows of the lines that report progress, in the light of the lines before them: which epoch
 * was announced, which rank is followed, and which loop a count belongs to.
 */
#ifndef FORMATS_TEXT_CONSOLE_PROGRESS_H
#define FORMATS_TEXT_CONSOLE_PROGRESS_H

#include "formats/text/console_facts.h"

enum { MAX_STANDING_VALUES = 32 };

/* It starts zeroed. */
typedef struct {
    printed_count heading; /* the epoch that a line of its own announced */
    double last_announced;
    printed_count rank;   /* the first that logged a metric */
    bool has_task_prefix; /* lines begin with srun's `0: ` */
    data_split announced; /* by the line before, as by `Test results:` */

    printed_count step, epoch; /* of the last training row that had a step, as printed */
    double carry;              /* the steps of earlier passes, where no line names an epoch */
    bool is_new_pass;          /* a bar of the same length has since shown 0 */
    double total_steps;

    /* progress_archive takes all that is above as it is, so no pointer may go there. */

    /* The first metric of the last line that named its step, and that step. */
    const column *reported;
    double reported_step;

    bool has_keras_row, has_keras_validation; /* since the heading */

    /* A bar keeps showing these until they are measured again. */
    field standing[MAX_STANDING_VALUES];
    size_t standing_count;
} console_progress;

void progress_add_line(console_progress *progress, rows *into, line_facts *facts);
void progress_add_bar(console_progress *progress, rows *into, line_facts *facts,
                      printed_count count);

/* Takes a bar of Keras that is full. */
void progress_add_keras_bar(console_progress *progress, rows *into, line_facts *facts,
                            bool is_redrawn);

void progress_archive(console_progress *progress, rows *into, archive *kept);

#endif
