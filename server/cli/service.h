/* A running server: followed logs, with HTTP on top. */
#ifndef CLI_SERVICE_H
#define CLI_SERVICE_H

#include "cli/logs.h"
#include "http/server.h"

typedef struct {
    logs followed;
    listener socket;
    char *token, *prefix; /* which the gate borrows */
    gate rules;
    server *http;
} service;

/* Prints the URL once it listens. Returns false, with the reason logged. The options are borrowed
 * until service_stop, which must be called either way.
 */
bool service_start(service *running, const options *chosen);
void service_stop(service *running);

#endif
