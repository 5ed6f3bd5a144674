/* A running server: the store, the tail that feeds it, and HTTP on top. */
#ifndef CLI_SERVICE_H
#define CLI_SERVICE_H

#include "cli/options.h"
#include "http/server.h"

typedef struct {
    api answers;
    tail *follower;
    server *http;
} service;

/* Prints the URL once it listens. Returns false, with the reason logged. The options are borrowed
 * until service_stop, which must be called either way.
 */
bool service_start(service *running, const options *chosen);
void service_stop(service *running);

#endif
