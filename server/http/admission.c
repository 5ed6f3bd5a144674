#include "http/admission.h"

#include "base/clock.h"
#include "os/memory.h"
#include "os/sockets.h"

enum {
    LANE_PLACES = 2,
    PATIENCE_S = 60,
    TRIMMED_BYTES = 2 << 20, /* a smaller reply leaves too little behind to be worth the time */
};

static const double RETRY_S = 0.05;

void work_lanes_init(work_lanes *all) {
    pthread_mutex_init(&all->lock, NULL);
    for (api_work work = 0; work < WORK_COUNT; work++) {
        pthread_cond_init(&all->has_place[work], NULL);
        all->taken_places[work] = 0;
    }
}

void work_lanes_free(work_lanes *all) {
    for (api_work work = 0; work < WORK_COUNT; work++)
        pthread_cond_destroy(&all->has_place[work]);
    pthread_mutex_destroy(&all->lock);
}

static void enter_lane(admission *self) {
    work_lanes *all = self->making;

    self->is_in_lane = self->work != WORK_SLIGHT;
    if (!self->is_in_lane)
        return;

    pthread_mutex_lock(&all->lock);
    while (all->taken_places[self->work] == LANE_PLACES)
        pthread_cond_wait(&all->has_place[self->work], &all->lock);
    all->taken_places[self->work]++;
    pthread_mutex_unlock(&all->lock);
}

static void leave_lane(admission *self) {
    work_lanes *all = self->making;
    if (!self->is_in_lane)
        return;

    pthread_mutex_lock(&all->lock);
    all->taken_places[self->work]--;
    pthread_cond_signal(&all->has_place[self->work]);
    pthread_mutex_unlock(&all->lock);
    self->is_in_lane = false;
}

/* A server that is stopping has shut every socket down, and must not work off its queue. */
static bool begin_work(void *context, api_work work) {
    admission *self = context;

    self->work = work;
    enter_lane(self);
    return !socket_has_hung_up(self->fd);
}

static bool hold(admission *self, size_t bytes) {
    if (bytes > self->most_held_bytes)
        self->most_held_bytes = bytes;
    return connections_hold(self->clients, self->client, self->work, bytes);
}

static bool wait_to_hold(admission *self, size_t bytes, double deadline_s) {
    while (!hold(self, bytes)) {
        if (clock_monotonic_s() > deadline_s || socket_has_hung_up(self->fd))
            return false;
        clock_sleep(RETRY_S);
    }
    return true;
}

/* Returns NULL if there is no memory for the response now, and then `*bytes` is what it needs. */
static response *try_to_respond(admission *self, response_maker *make, void *context,
                                size_t *bytes) {
    response *out = make(context, (http_request){.begin_work = begin_work, .context = self});
    response *refusal = NULL;

    *bytes = response_held_bytes(out);
    if (response_is_streamed(out))
        refusal = connections_leave_spare(self->clients, self->client);
    if (!refusal && response_is_live(out))
        refusal = connections_begin_stream(self->clients, self->client);

    bool is_admitted = !refusal && hold(self, *bytes);
    if (!is_admitted)
        response_free(out);
    if (*bytes >= TRIMMED_BYTES)
        memory_trim();
    leave_lane(self);
    return is_admitted ? out : refusal;
}

response *admission_respond(admission *self, response_maker *make, void *context) {
    response *out = connections_begin_answer(self->clients, self->client);
    double deadline_s = 0;
    size_t bytes;

    while (!out && !(out = try_to_respond(self, make, context, &bytes))) {
        deadline_s = deadline_s > 0 ? deadline_s : clock_monotonic_s() + PATIENCE_S;
        out = connections_leave_spare(self->clients, self->client);
        if (!out && !wait_to_hold(self, bytes, deadline_s))
            out = connections_lack_memory();
    }
    connections_set_sending(self->clients, self->client, true);
    return out;
}

/* A piece cannot be made again, so it waits in its lane. The reply counts as stalled meanwhile, or
 * two could wait for each other's memory.
 */
static void make_piece(admission *self, response *out) {
    connections_set_sending(self->clients, self->client, false);
    if (self->work == WORK_CONTENTS)
        enter_lane(self);
    response_make_piece(out);

    connections_set_sending(self->clients, self->client, true);
    if (!wait_to_hold(self, response_held_bytes(out), clock_monotonic_s() + PATIENCE_S))
        buffer_fail(&out->ready);
    leave_lane(self);
}

size_t admission_read(admission *self, response *out, char *into, size_t room) {
    if (response_needs_piece(out))
        make_piece(self, out);
    connections_set_sending(self->clients, self->client, true);
    return response_read(out, into, room);
}

void admission_end(admission *self) {
    bool has_crowd_gone = connections_end_answer(self->clients, self->client);

    if (has_crowd_gone || self->most_held_bytes >= TRIMMED_BYTES)
        memory_trim();
}
