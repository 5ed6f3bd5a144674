#include "cli/service.h"

#include <stdio.h>

#include "http/listener.h"

bool service_start(service *running, const options *chosen) {
    *running = (service){.answers = {store_new(), &chosen->health, &chosen->tail.paths}};

    listener socket = listener_open(chosen->host, chosen->port);
    if (socket.fd >= 0)
        running->http = server_start(&running->answers, socket.fd);
    if (running->http)
        running->follower = tail_start(running->answers.data, &chosen->tail);

    if (running->follower) {
        printf("tailboard: serving %s\n", socket.url);
        fflush(stdout);
    }
    free(socket.url);
    return running->follower != NULL;
}

void service_stop(service *running) {
    store_close(running->answers.data);
    server_stop(running->http);
    tail_stop(running->follower);
    store_free(running->answers.data);
}
