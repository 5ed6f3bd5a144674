/* /api/events: server-sent events that say which runs changed, and pass on alerts. */
#include "api/routes.h"
#include "base/clock.h"
#include "base/memory.h"

/* A client that has gone shows only when a write to it fails. */
static const double HEARTBEAT_S = 5;

/* Changes that come faster than this share an update. */
static const double MIN_INTERVAL_S = 0.025;

typedef struct {
    stream base;
    const api *from;
    uint64_t revision, next_alert;
    double next_allowed_s;
} event_stream;

static void put_update(buffer *out, uint64_t revision, const label_list *runs) {
    json to = json_into(out);

    buffer_puts(out, "event: update\ndata: ");
    json_open_object(&to, NULL);
    json_add_count(&to, "revision", revision);
    json_open_array(&to, "runs");
    for (size_t i = 0; i < runs->count; i++)
        json_add_text(&to, NULL, runs->items[i]->text);
    json_close_array(&to);
    json_close_object(&to);
    buffer_puts(out, "\n\n");
}

static void put_alerts(event_stream *self, buffer *out) {
    label_list lines = alert_feed_read(self->from->alerts, &self->next_alert);

    for (size_t i = 0; i < lines.count; i++)
        buffer_printf(out, "event: alert\ndata: %s\n\n", lines.items[i]->text);
    labels_free(&lines);
}

static bool next_event(stream *base, buffer *out) {
    event_stream *self = (event_stream *)base;
    double pause_s = self->next_allowed_s - clock_monotonic_s();
    label_list changed = {0};

    if (pause_s > 0)
        clock_sleep(pause_s);

    wait_result result =
        store_wait_change(self->from->data, &self->revision, HEARTBEAT_S, &changed);
    if (result == WAIT_CHANGED)
        put_update(out, self->revision, &changed);
    else if (result == WAIT_TIMED_OUT)
        buffer_puts(out, ": still here\n\n");
    put_alerts(self, out);

    labels_free(&changed);
    self->next_allowed_s = clock_monotonic_s() + MIN_INTERVAL_S;
    return result != WAIT_CLOSED;
}

static void free_events(stream *base) {
    free(base);
}

reply route_events(const api *from, const query *asked) {
    (void)asked;
    if (from->is_loaded_once)
        return reply_error(STATUS_NOT_FOUND, "only `tailboard serve` has an event stream; poll "
                                             "/api/status for another revision instead");

    event_stream *self = must_alloc(sizeof *self);
    *self = (event_stream){.base = {.next = next_event, .free = free_events, .is_live = true},
                           .from = from,
                           .next_alert = alert_feed_end(from->alerts)};
    return reply_new("text/event-stream", &self->base);
}
