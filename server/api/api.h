/* Request in, reply out, with no transport in between. docs/api.md describes the routes. */
#ifndef API_API_H
#define API_API_H

#include "api/reply.h"
#include "health/health.h"

/* What the routes answer from. All borrowed, and used from many threads at once. */
typedef struct {
    store *data;
    const health_options *health;
    const string_list *logdirs;
} api;

typedef struct {
    char *name, *value; /* clean text; owned */
} parameter;

typedef struct {
    const char *path; /* decoded, from its leading slash */
    LIST(parameter) parameters;
} request;

/* Takes the name and the value as they are once decoded. */
void request_add_parameter(request *asked, span name, span value);
void request_free(request *asked);

/* Blocks while the first load runs, unless the route or the request says not to. */
reply api_answer(const api *from, const request *asked);

#endif
