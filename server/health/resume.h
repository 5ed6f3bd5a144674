/* Finds a non-finite point that a resume has superseded. The rules do not see such points, so it is
 * neither a finding nor a note.
 */
#ifndef HEALTH_RESUME_H
#define HEALTH_RESUME_H

#include "health/trial.h"

typedef struct {
    label *tag; /* owned; NULL if there is no such point */
    int64_t step;
    bool has_restart;
    int64_t restart_step; /* of the run's last restart from that step or an earlier one */
} resumed_past;

/* The run's earliest. A series with a non-finite point that counts is left to the rules. */
resumed_past resume_find_past(const trial *judged, size_t run_index);

#endif
