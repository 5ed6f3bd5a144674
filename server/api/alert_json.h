/* An alert as the event stream and the hook get it. */
#ifndef API_ALERT_JSON_H
#define API_ALERT_JSON_H

#include "health/alerts.h"

/* One line, with no line end. The caller frees it. */
char *alert_to_json(const alert *raised);

#endif
