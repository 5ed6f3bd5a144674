#include "api/gallery.h"

static const uint64_t NO_POSITION = UINT64_MAX;

static uint64_t first_nonfinite_position(gallery *self) {
    scan *walk = self->list.walk;
    uint64_t position = 0;

    scan_start(walk, self->list.view, &self->list.options.filter, NO_SMOOTHING);
    while (self->figures.nonfinite && scan_next_points(walk)) {
        for (size_t i = 0; i < walk->count; i++, position++) {
            if (point_is_nonfinite(&walk->points[i]))
                return position;
        }
    }
    return NO_POSITION;
}

/* The first and the last point are among the even picks. The first non-finite one takes the place
 * of one more, so that the list stays within `steps` whenever that is 3 or more.
 */
static void start_series(gallery *self) {
    listing *list = &self->list;
    uint64_t wanted = list->options.steps;

    self->figures = scan_summarize(list->walk, list->view, &list->options.filter);
    self->even_picks = self->figures.count;
    self->first_bad = NO_POSITION;
    if (wanted && wanted < self->figures.count) {
        self->first_bad = first_nonfinite_position(self);
        wanted -= self->first_bad > 0 && self->first_bad < self->figures.count - 1;
        self->even_picks = wanted < 2 ? 2 : wanted;
    }

    scan_start(list->walk, list->view, &list->options.filter, NO_SMOOTHING);
    self->next_in_chunk = 0;
    self->position = self->picked = 0;
}

static bool is_picked(gallery *self, uint64_t position) {
    uint64_t gaps = self->even_picks - 1;
    uint64_t next_even = gaps ? (self->picked * (self->figures.count - 1) + gaps / 2) / gaps : 0;

    self->picked += position == next_even;
    return position == next_even || position == self->first_bad;
}

bool gallery_next(gallery *self, json *to, const char *key) {
    scan *walk = self->list.walk;

    if (!self->list.piece) {
        json_open_array(to, key);
        start_series(self);
    }

    for (;; self->next_in_chunk++) {
        if (self->next_in_chunk == walk->count) {
            self->next_in_chunk = 0;
            if (!scan_next_points(walk))
                break;
        }
        if (is_picked(self, self->position++)) {
            self->index = self->next_in_chunk++;
            self->at = &walk->points[self->index];
            self->place = &walk->payloads[self->index];
            return true;
        }
    }
    json_close_array(to);
    return false;
}

void gallery_open_item(const gallery *self, json *to) {
    json_open_object(to, NULL);
    json_add_step(to, "step", self->at->step);
    json_add_number(to, "time", number_from_double(self->at->time));
}

void gallery_write(gallery *self, json *to, contents_writer *write) {
    contents_status status = contents_read(&self->reader, self->list.walk, self->index);

    if (status == CONTENTS_READ) {
        write(self, to, &self->reader.read);
    } else if (status == CONTENTS_NO_MEMORY) {
        buffer_fail(to->out);
    } else {
        gallery_open_item(self, to);
        json_add_text(to, "error",
                      status == CONTENTS_MALFORMED
                          ? self->reader.read.fault
                          : "the event file has changed or gone since it was read");
        json_close_object(to);
    }
    contents_release(&self->reader);
}

void gallery_cleanup(listing *list) {
    contents_reader_free(&((gallery *)list)->reader);
}
