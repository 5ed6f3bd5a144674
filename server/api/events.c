/* /api/events: server-sent events that say which runs changed, and pass on alerts. */
#include "api/json.h"
#include "api/routes.h"
#include "base/clock.h"
#include "base/memory.h"

/* A client that has gone shows only when a write to it fails. */
static const double HEARTBEAT_S = 5;

/* Changes that come faster than this share an update. */
static const double MIN_INTERVAL_S = 0.025;

typedef struct {
    stream base;
    store *data;
    uint64_t revision;
    double next_allowed_s;
} event_stream;

static void put_update(buffer *out, uint64_t revision, const label_list *runs) {
    cJSON *update = cJSON_CreateObject();

    json_add_count(update, "revision", revision);
    cJSON *names = json_add(update, "runs", cJSON_CreateArray());
    for (size_t i = 0; i < runs->count; i++)
        json_add_text(names, NULL, runs->items[i]->text);

    buffer_puts(out, "event: update\ndata: ");
    json_print(out, update);
    buffer_puts(out, "\n\n");
}

static bool next_event(stream *base, buffer *out) {
    event_stream *self = (event_stream *)base;
    double pause_s = self->next_allowed_s - clock_monotonic_s();
    store_changes changes = {0};

    if (pause_s > 0)
        clock_sleep(pause_s);

    wait_result result = store_wait_change(self->data, &self->revision, HEARTBEAT_S, &changes);
    if (result == WAIT_CHANGED)
        put_update(out, self->revision, &changes.runs);
    else if (result == WAIT_TIMED_OUT)
        buffer_puts(out, ": still here\n\n");
    for (size_t i = 0; i < changes.announcements.count; i++)
        buffer_printf(out, "event: alert\ndata: %s\n\n", changes.announcements.items[i]->text);

    store_changes_free(&changes);
    self->next_allowed_s = clock_monotonic_s() + MIN_INTERVAL_S;
    return result != WAIT_CLOSED;
}

static void free_events(stream *base) {
    free(base);
}

reply route_events(const api *from, const query *asked) {
    (void)asked;
    if (from->is_snapshot)
        return reply_error(STATUS_NOT_FOUND, "only `tailboard serve` has an event stream; poll "
                                             "/api/status for another revision instead");

    event_stream *self = must_alloc(sizeof *self);
    *self = (event_stream){.base = {next_event, free_events, true}, .data = from->data};
    return (reply){.status = STATUS_OK, .content_type = "text/event-stream", .rest = &self->base};
}
