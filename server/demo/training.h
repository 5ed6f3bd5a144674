/* The demo's runs: the same network under four schedules of the learning rate, each logging to its
 * own folder. Two learn, one overflows to NaN, and one blows up but stays finite.
 */
#ifndef DEMO_TRAINING_H
#define DEMO_TRAINING_H

#include <stdbool.h>

typedef struct training training;

/* Makes the runs' folders in `logdir`. Returns NULL and sets errno on failure. */
training *training_new(const char *logdir);

/* Takes and logs one step of each run. Returns false once training is over, or cannot be logged. */
bool training_step(training *all);

void training_free(training *all); /* accepts NULL */

#endif
