/* A change in a run that someone should be told of. */
#ifndef ALERTS_ALERT_H
#define ALERTS_ALERT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { ALERT_DIVERGED, ALERT_QUIET, ALERT_RECOVERED } alert_kind;

/* Everything is borrowed for the call that hands it over. */
typedef struct {
    alert_kind kind;
    const char *run;
    const char *tag; /* NULL unless it diverged */
    bool has_step;
    int64_t step;
    const char *message; /* a sentence that stands alone */
} alert;

const char *alert_kind_name(alert_kind kind);

/* As the event stream and the hook get it: one line, with no line end. The caller frees it. */
char *alert_to_json(const alert *raised);

#endif
