/* A change in a trial that someone should be told of. */
#ifndef ALERTS_ALERT_H
#define ALERTS_ALERT_H

#include "health/health.h"

typedef enum {
    ALERT_DIVERGED,
    ALERT_QUIET,
    ALERT_RECOVERED,
    ALERT_CRASHED,
    ALERT_FINISHED,
    ALERT_FINDING, /* a note or a warning whose kind was asked for */
} alert_kind;

/* Everything is borrowed for the call that hands it over. */
typedef struct {
    alert_kind kind;
    const run_view *run;
    const finding *cause;        /* NULL if it went quiet, recovered or finished */
    const evidence_list *before; /* what led to the cause, or NULL */
    double silence_s;            /* if it went quiet */
} alert;

const char *alert_kind_name(const alert *raised);

/* A sentence that stands alone, in which the run "." is called `dot_run`. The caller frees it. */
char *alert_message(const alert *raised, const char *dot_run);

/* As the event stream and the hook get it: one line, with no line end. The caller frees it. */
char *alert_to_json(const alert *raised, const char *message);

#endif
