/* /api/scalars: every point as JSON, CSV or binary numbers, or buckets. */
#include "api/csv.h"
#include "api/listing.h"
#include "api/routes.h"
#include "base/memory.h"
#include "query/buckets.h"
#include "query/neighbours.h"

/* Both JSON forms are columns, so each column is one pass. */
typedef struct {
    listing list;
    size_t column;
    buffer row_start; /* for CSV */
    grid on;
    bucket_list buckets;
    size_t window, next_bucket;
} scalar_listing;

enum { BUCKETS_PER_PIECE = 4096 };

static bool is_smoothed(const listing *self) {
    return self->options.smoothing != NO_SMOOTHING;
}

/* Closes the current column and opens the next. The last of `names` is "smoothed". */
static bool next_column(scalar_listing *self, json *to, const char *const *names, size_t count) {
    json_close_array(to);
    if (++self->column == count - !is_smoothed(&self->list)) {
        json_close_object(to);
        return false;
    }
    json_open_array(to, names[self->column]);
    return true;
}

static void add_neighbour(listing *list, json *to, const char *key, range_side side) {
    const point_options *options = &list->options;
    neighbour found;

    if (!neighbour_find(list->walk, list->view, &options->filter, side, options->smoothing,
                        &found)) {
        json_add_null(to, key);
        return;
    }

    json_open_object(to, key);
    json_add_number(to, "x", found.place);
    json_add_step(to, "step", found.at.step);
    json_add_number(to, "value", point_value(&found.at));
    if (is_smoothed(list))
        json_add_figure(to, "smoothed", found.smoothed);
    json_close_object(to);
}

static void first_column(scalar_listing *self, json *to, const char *object, const char *name) {
    if (self->list.options.neighbours) {
        add_neighbour(&self->list, to, "before", SIDE_BEFORE);
        add_neighbour(&self->list, to, "after", SIDE_AFTER);
    }
    json_open_object(to, object);
    json_open_array(to, name);
    self->column = 0;
}

enum { POINT_STEP, POINT_TIME, POINT_VALUE, POINT_SMOOTHED };

static void put_point(json *to, const scan *walk, size_t index, size_t column) {
    const point *at = &walk->points[index];

    if (column == POINT_STEP)
        json_add_step(to, NULL, at->step);
    else if (column == POINT_SMOOTHED)
        json_add_figure(to, NULL, walk->smoothed[index]);
    else
        json_add_number(to, NULL,
                        column == POINT_TIME ? number_from_double(at->time) : point_value(at));
}

static void start_pass(scalar_listing *self) {
    listing *list = &self->list;
    double smoothing = self->column == POINT_SMOOTHED ? list->options.smoothing : NO_SMOOTHING;

    scan_start(list->walk, list->view, &list->options.filter, smoothing);
}

static bool write_points(listing *list, json *to) {
    static const char *const names[] = {"step", "time", "value", "smoothed"};
    scalar_listing *self = (scalar_listing *)list;

    if (!list->piece) {
        first_column(self, to, "points", names[0]);
        start_pass(self);
    }
    if (!scan_next_points(list->walk)) {
        bool has_more = next_column(self, to, names, COUNT_OF(names));
        start_pass(self);
        return has_more;
    }

    for (size_t i = 0; i < list->walk->count; i++)
        put_point(to, list->walk, i, self->column);
    return true;
}

static bool write_csv(listing *list, json *to) {
    scalar_listing *self = (scalar_listing *)list;
    const scan *walk = list->walk;
    buffer *out = to->out;

    if (!list->piece) {
        self->row_start.size = 0;
        csv_put_name(&self->row_start, list->view->run->text);
        buffer_putc(&self->row_start, ',');
        csv_put_name(&self->row_start, list->view->tag->text);
        buffer_putc(&self->row_start, ',');
        scan_start(list->walk, list->view, &list->options.filter, list->options.smoothing);
    }
    if (!scan_next_points(list->walk))
        return false;

    for (size_t i = 0; i < walk->count; i++) {
        buffer_append(out, self->row_start.data, self->row_start.size);
        number_print(out, number_from_int(walk->points[i].step));
        buffer_putc(out, ',');
        number_print(out, number_from_double(walk->points[i].time));
        buffer_putc(out, ',');
        number_print(out, point_value(&walk->points[i]));
        if (is_smoothed(list))
            buffer_putc(out, ',');
        if (is_smoothed(list) && !isnan(walk->smoothed[i]))
            number_print(out, number_from_double(walk->smoothed[i]));
        buffer_putc(out, '\n');
    }
    return true;
}

/* A line of JSON, and then as many rows as that counts. */
static bool write_binary(listing *list, json *to) {
    const scan *walk = list->walk;
    json line = {.out = to->out};

    if (!list->piece)
        scan_start(list->walk, list->view, &list->options.filter, NO_SMOOTHING);
    if (!scan_next_points(list->walk))
        return false;

    json_open_object(&line, NULL);
    json_add_text(&line, "run", list->view->run->text);
    json_add_text(&line, "tag", list->view->tag->text);
    json_add_count(&line, "count", walk->count);
    json_close_object(&line);
    buffer_putc(to->out, '\n');

    for (const point *at = walk->points; at < walk->points + walk->count; at++) {
        uint64_t row[] = {(uint64_t)at->step, number_from_double(at->time).bits,
                          number_from_double(number_to_double(point_value(at))).bits};
        buffer_append(to->out, row, sizeof row);
    }
    return true;
}

enum { START, FIRST_STEP, LAST_STEP, COUNT, MIN, MAX, MEAN, NANS, POS_INF, NEG_INF, SMOOTHED };

/* An unknown figure is a NaN. */
static number bucket_field(const grid *on, const bucket *of, size_t column) {
    const summary *sum = &of->figures;

    switch (column) {
    case START:
        return grid_start(on, of);
    case FIRST_STEP:
        return number_from_int(sum->low_step);
    case LAST_STEP:
        return number_from_int(sum->high_step);
    case COUNT:
        return (number){sum->count, NUMBER_UINT64};
    case MIN:
        return summary_has_finite(sum) ? sum->min.value : number_from_double(NAN);
    case MAX:
        return summary_has_finite(sum) ? sum->max.value : number_from_double(NAN);
    case MEAN:
        return summary_mean(sum);
    case NANS:
        return number_from_int((int64_t)sum->nan);
    case POS_INF:
        return number_from_int((int64_t)sum->pos_inf);
    case NEG_INF:
        return number_from_int((int64_t)sum->neg_inf);
    default:
        return number_from_double(total_mean(&of->smoothed));
    }
}

/* A grid of one window is filled once. Any other is filled again for each column. */
static void start_window(scalar_listing *self, size_t window) {
    listing *list = &self->list;
    bool is_whole = grid_window_count(&self->on) == 1;
    double smoothing =
        is_whole || self->column == SMOOTHED ? list->options.smoothing : NO_SMOOTHING;

    if (!is_whole || !list->piece)
        buckets_fill(&self->buckets, list->walk, list->view, &self->on, window, smoothing);
    self->window = window;
    self->next_bucket = 0;
}

static bool write_buckets(listing *list, json *to) {
    static const char *const names[] = {"start",   "first_step", "last_step", "count",
                                        "min",     "max",        "mean",      "nan",
                                        "pos_inf", "neg_inf",    "smoothed"};
    scalar_listing *self = (scalar_listing *)list;

    if (!list->piece) {
        first_column(self, to, "buckets", names[0]);
        start_window(self, 0);
    } else if (self->next_bucket == self->buckets.count) {
        size_t window = (self->window + 1) % grid_window_count(&self->on);
        if (!window && !next_column(self, to, names, COUNT_OF(names)))
            return false;
        start_window(self, window);
    }

    for (size_t i = 0; i < BUCKETS_PER_PIECE && self->next_bucket < self->buckets.count; i++) {
        number field =
            bucket_field(&self->on, &self->buckets.items[self->next_bucket++], self->column);
        json_add_optional(to, NULL, !isnan(number_to_double(field)), field);
    }
    return true;
}

static void cleanup(listing *list) {
    scalar_listing *self = (scalar_listing *)list;

    buffer_free(&self->row_start);
    list_free(&self->buckets);
}

reply route_scalars(const api *from, const query *asked) {
    static const listing_layout exact = {sizeof(scalar_listing), write_points, cleanup, false};
    static const listing_layout csv = {sizeof(scalar_listing), write_csv, cleanup, true};
    static const listing_layout binary = {sizeof(listing), write_binary, NULL, true};
    static const listing_layout bucketed = {sizeof(scalar_listing), write_buckets, cleanup, false};
    const point_options *options = &asked->points;
    bool as_csv = options->format == FORMAT_CSV;

    if (options->format == FORMAT_JSON && !options->buckets)
        return listing_answer(&exact, from, asked);

    series_view_list views = listing_select(from, &asked->which, options);
    if (options->format == FORMAT_BINARY)
        return reply_new(TYPE_BINARY, &listing_new(&binary, views, options)->base);

    listing *list = listing_new(as_csv ? &csv : &bucketed, views, options);
    reply answer = reply_new(as_csv ? TYPE_CSV : TYPE_JSON, &list->base);

    if (as_csv) {
        buffer_printf(&answer.body, "run,tag,step,time,value%s\n",
                      is_smoothed(list) ? ",smoothed" : "");
    } else {
        scalar_listing *self = (scalar_listing *)list;
        self->on = grid_fit(list->walk, &list->views, &options->filter, options->buckets);
        size_t keys = self->on.key_count < WINDOW_KEYS ? self->on.key_count : WINDOW_KEYS;
        list->base.held_bytes += keys * sizeof(bucket);
        buffer_puts(&answer.body, "{\"width\":");
        number_print(&answer.body, grid_width(&self->on));
        buffer_puts(&answer.body, ",\"series\":[");
    }
    return answer;
}
