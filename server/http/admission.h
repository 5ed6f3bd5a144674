/* Keeps replies in progress within the bound that docs/reliability.md states.
 *
 * What a reply needs is known only once it is made. So few are made at once, each kind of work in a
 * lane of its own, and a reply stays in its lane until connections.h has counted what it holds. One
 * for which there is no room is dropped, and made again when there is.
 */
#ifndef HTTP_ADMISSION_H
#define HTTP_ADMISSION_H

#include <pthread.h>

#include "http/connections.h"

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t has_place[WORK_COUNT];
    int taken_places[WORK_COUNT];
} work_lanes;

void work_lanes_init(work_lanes *all);
void work_lanes_free(work_lanes *all);

/* One request's way through the limits. The caller fills in the first four. */
typedef struct {
    work_lanes *making;
    connections *clients;
    connection_entry *client;
    int fd;

    api_work work;
    bool is_in_lane;
    size_t most_held_bytes;
} admission;

/* Makes a response, and gives `asked` to response_new for that, with the request filled in. */
typedef response *response_maker(void *context, http_request asked);

/* The response that `make` gives, or a refusal. It may block, and may call `make` many times. */
response *admission_respond(admission *self, response_maker *make, void *context);

/* As response_read. The response fails if there is no room for a piece. */
size_t admission_read(admission *self, response *out, char *into, size_t room);

/* Once the response is freed. */
void admission_end(admission *self);

#endif
