#include "export/snapshot.h"

#include <inttypes.h>

#include "api/assets.h"
#include "api/json.h"
#include "base/clock.h"
#include "base/memory.h"
#include "export/pieces.h"
#include "export/stretches.h"

/* Enough for gzip to do well, and little to unpack for one chart of a few runs. */
enum { PIECE_BYTES = 256 * 1024 };

/* In the template, these go around the name of an asset, or around "data". */
static const char INCLUDE_START[] = "<!--include ", INCLUDE_END[] = "-->";

typedef struct {
    output *out;
    const api *from;
    buffer piece; /* the array of records that is being filled, without its closing bracket */
    size_t piece_count, image_count;
    size_t record_count; /* in this piece */
} writer;

static void put_scalars(writer *self, const planned_series *series) {
    buffer *out = &self->piece;
    const series_view *view = series->view;

    buffer_puts(out, ",\"run_start\":");
    json_put_number(out, number_from_double(view->run_start));

    if (series->stride) {
        buffer_puts(out, ",\"points\":");
        stretches_put(out, view, series->stride, false);
    } else {
        replies_put(out, "points", replies_ask(self->from, "api/scalars", view));
    }

    if (series->superseded && series->stride) {
        buffer_puts(out, ",\"superseded\":");
        stretches_put(out, view, series->stride, true);
    } else if (series->superseded) {
        replies_put(out, "superseded",
                    replies_ask(self->from, "api/scalars?superseded=true&split=true", view));
    }
}

static void put_histogram_at(writer *self, const char *key, const series_view *view, int64_t step) {
    char *url = must_format("api/histograms?steps=3&from=%" PRId64 "&to=%" PRId64, step, step);

    replies_put(&self->piece, key, replies_ask(self->from, url, view));
    free(url);
}

/* What even picks would pass over: where the bad steps are, and the two farthest values. */
static void put_histogram_landmarks(writer *self, const planned_series *series) {
    replies_put(&self->piece, "nonfinite", replies_ask(self->from, "api/nonfinite", series->view));
    if (summary_has_finite(&series->figures)) {
        put_histogram_at(self, "lowest", series->view, series->figures.min.step);
        put_histogram_at(self, "highest", series->view, series->figures.max.step);
    }
}

static void write_image(void *context, const reply *image) {
    writer *self = context;
    pieces_write_image(self->out, self->image_count++, image);
}

static void put_gallery(writer *self, const planned_series *series) {
    reply list = replies_ask_gallery(self->from, series->view, series->steps);

    if (series->pool == POOL_IMAGES) {
        buffer_printf(&self->piece, ",\"first_image\":%zu", self->image_count);
        reply_pull(&list, SIZE_MAX);
        replies_visit_images(self->from, &list, write_image, self);
    }
    replies_put(&self->piece, "points", list);
    if (series->pool == POOL_HISTOGRAMS && series->steps)
        put_histogram_landmarks(self, series);
}

static void put_record(writer *self, const planned_series *series) {
    buffer_putc(&self->piece, self->record_count++ ? ',' : '[');
    size_t start = self->piece.size;

    /* The first member's comma makes way for the brace. */
    replies_put(&self->piece, "summary", replies_ask(self->from, "api/series", series->view));
    self->piece.data[start] = '{';

    if (series->pool == POOL_SCALARS)
        put_scalars(self, series);
    else if (series->pool != POOL_NONE)
        put_gallery(self, series);
    buffer_putc(&self->piece, '}');
}

static void end_piece(writer *self) {
    if (!self->record_count)
        return;

    buffer_putc(&self->piece, ']');
    pieces_write_json(self->out, "records", self->piece_count++, buffer_span(&self->piece));
    self->piece.size = self->record_count = 0;
}

/* Says where the next record will be, and how it is reduced. */
static void put_listing(buffer *out, const writer *self, const planned_series *series) {
    cJSON *entry = cJSON_CreateObject();

    json_add_text(entry, "run", series->view->run->text);
    json_add_text(entry, "tag", series->view->tag->text);
    json_add_text(entry, "kind", sample_kind_name(series->view->kind));
    json_add_count(entry, "piece", self->piece_count);
    json_add_count(entry, "index", self->record_count);
    if (series->stride)
        json_add_count(entry, "stride", series->stride);
    if (series->steps) {
        json_add_count(entry, "steps", series->steps);
        json_add_count(entry, "count", series->figures.count);
    }
    json_print(out, entry);
}

static void write_data(output *out, const api *from, const plan *chosen) {
    writer self = {.out = out, .from = from};
    buffer catalog = {0};

    buffer_puts(&catalog, "{\"time\":");
    json_put_figure(&catalog, clock_wall_s());
    replies_put(&catalog, "status", replies_ask(from, "api/status", NULL));
    replies_put(&catalog, "runs", replies_ask(from, "api/runs", NULL));
    replies_put(&catalog, "health", replies_ask(from, "api/health", NULL));

    buffer_puts(&catalog, ",\"series\":[");
    for (size_t i = 0; i < chosen->series.count && output_is_sound(out); i++) {
        buffer_puts(&catalog, i ? "," : "");
        put_listing(&catalog, &self, &chosen->series.items[i]);
        put_record(&self, &chosen->series.items[i]);
        if (self.piece.size >= PIECE_BYTES)
            end_piece(&self);
    }
    end_piece(&self);
    buffer_puts(&catalog, "]}");

    pieces_write_json(out, "catalog", 0, buffer_span(&catalog));
    buffer_free(&catalog);
    buffer_free(&self.piece);
}

static void write_asset(output *out, const char *name) {
    buffer text = {0};

    asset_unpack(asset_find(name), &text);
    output_write(out, buffer_span(&text));
    buffer_free(&text);
}

void snapshot_write(output *out, const api *from, const plan *chosen) {
    buffer template = {0};

    asset_unpack(asset_find(ASSET_SNAPSHOT), &template);
    const char *rest = buffer_text(&template);

    for (const char *start; (start = strstr(rest, INCLUDE_START));) {
        const char *name_start = start + strlen(INCLUDE_START);
        const char *end = strstr(name_start, INCLUDE_END);
        char *name = must_format("%.*s", (int)(end - name_start), name_start);

        output_write(out, (span){(const uint8_t *)rest, (size_t)(start - rest)});
        if (strcmp(name, "data") == 0)
            write_data(out, from, chosen);
        else
            write_asset(out, name);
        free(name);
        rest = end + strlen(INCLUDE_END);
    }
    output_write(out, span_of(rest));
    buffer_free(&template);
}
