/* /api/steps: the step of every point. It reads no log, so it is cheap for any kind of series. */
#include "api/listing.h"
#include "api/routes.h"

static bool write_steps(listing *self, json *to) {
    if (!self->piece) {
        json_open_array(to, "steps");
        scan_start(self->walk, self->view, &self->options.filter, NO_SMOOTHING);
    }
    if (!scan_next_points(self->walk)) {
        json_close_array(to);
        return false;
    }

    for (size_t i = 0; i < self->walk->count; i++)
        json_add_step(to, NULL, self->walk->points[i].step);
    return true;
}

reply route_steps(const api *from, const query *asked) {
    static const listing_layout layout = {.size = sizeof(listing), .write = write_steps};
    return listing_answer(&layout, from, asked);
}
