#include "cli/service.h"

#include <stdio.h>

#include "http/listener.h"

bool service_start(service *running, const options *chosen) {
    listener socket = listener_open(chosen->host, chosen->port);

    logs_open(&running->followed, chosen);
    running->http = socket.fd >= 0 ? server_start(&running->followed.answers, socket.fd) : NULL;
    bool is_started = running->http && logs_follow_with_alerts(&running->followed, chosen, false);

    if (is_started) {
        printf("tailboard: serving %s\n", socket.url);
        fflush(stdout);
    }
    free(socket.url);
    return is_started;
}

void service_stop(service *running) {
    store_close(running->followed.answers.data);
    server_stop(running->http);
    logs_close(&running->followed, false);
}
