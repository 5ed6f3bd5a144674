#include "export/snapshot.h"

#include <inttypes.h>

#include "api/assets.h"
#include "base/clock.h"
#include "base/gzip.h"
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
    buffer piece; /* the array of entries that is being filled, one for each series */
    json to;      /* into that */
    size_t piece_count, file_count;
    size_t entry_count; /* in this piece */
} snapshot;

static void add_scalars(snapshot *self, const planned_series *series) {
    const series_view *view = series->view;

    json_add_number(&self->to, "run_start", number_from_double(view->run_start));
    if (series->stride)
        stretches_add(&self->to, "points", view, series->stride, false);
    else
        replies_add(&self->to, "points", replies_ask(self->from, "api/scalars", view));

    if (series->superseded && series->stride)
        stretches_add(&self->to, "superseded", view, series->stride, true);
    else if (series->superseded)
        replies_add(&self->to, "superseded",
                    replies_ask(self->from, "api/scalars?superseded=true&split=true", view));
}

static void add_histogram_at(snapshot *self, const char *key, const series_view *view,
                             int64_t step) {
    char *url = must_format("api/histograms?steps=3&from=%" PRId64 "&to=%" PRId64, step, step);

    replies_add(&self->to, key, replies_ask(self->from, url, view));
    free(url);
}

/* What even picks would pass over: where the bad steps are, and the two farthest values. */
static void add_histogram_extremes(snapshot *self, const planned_series *series) {
    replies_add(&self->to, "nonfinite", replies_ask(self->from, "api/nonfinite", series->view));
    if (series->steps > LAST_STEP && summary_has_finite(&series->figures)) {
        add_histogram_at(self, "lowest", series->view, series->figures.min.step);
        add_histogram_at(self, "highest", series->view, series->figures.max.step);
    }
}

static void write_file(void *context, reply *file) {
    snapshot *self = context;

    reply_pull(file, SIZE_MAX);
    pieces_write_file(self->out, self->file_count++, file);
}

static void add_gallery(snapshot *self, const planned_series *series) {
    reply list = replies_ask_gallery(self->from, series->view, series->steps);

    if (kind_traits_of(series->pool)->has_files) {
        json_add_count(&self->to, "first_file", self->file_count);
        replies_visit_files(self->from, &list, write_file, self);
    }
    replies_add(&self->to, "points", list);
    if (series->pool == KIND_HISTOGRAM && series->steps != ALL_STEPS)
        add_histogram_extremes(self, series);
}

static void add_entry(snapshot *self, const planned_series *series) {
    if (!self->entry_count++) {
        self->to = json_into(&self->piece);
        json_open_array(&self->to, NULL);
    }

    json_open_object(&self->to, NULL);
    replies_add(&self->to, "summary", replies_ask(self->from, "api/series", series->view));
    if (!kind_has_payload(series->pool))
        add_scalars(self, series);
    else if (kind_traits_of(series->pool)->route)
        add_gallery(self, series);
    json_close_object(&self->to);
}

static void end_piece(snapshot *self) {
    if (!self->entry_count)
        return;

    json_close_array(&self->to);
    pieces_write_json(self->out, "records", self->piece_count++, &self->piece);
    self->piece.size = self->entry_count = 0;
}

/* Superseded points too, as /api/tags counts them. */
static summary summarize_logged(const series_view *view) {
    summary all = summary_empty();

    for (size_t i = 0; i < view->segment_count; i++) {
        for (size_t c = 0; c < view->segments[i].chunk_count; c++)
            summary_merge(&all, &view->segments[i].chunks[c]->figures);
    }
    return all;
}

/* Says where the next entry will be, and how it is reduced. */
static void add_listing(json *to, const snapshot *self, const planned_series *series) {
    summary logged = summarize_logged(series->view);

    json_open_object(to, NULL);
    json_add_text(to, "run", series->view->run->text);
    json_add_text(to, "tag", series->view->tag->text);
    json_add_text(to, "kind", kind_name(series->view->kind));
    json_add_count(to, "points", logged.count);
    json_add_step(to, "last_step", logged.high_step);
    json_add_count(to, "piece", self->piece_count);
    json_add_count(to, "index", self->entry_count);
    if (series->stride)
        json_add_count(to, "stride", series->stride);
    if (series->steps != ALL_STEPS) {
        json_add_count(to, "steps", series->steps);
        json_add_count(to, "count", series->figures.count);
    }
    json_close_object(to);
}

static void write_data(output *out, const api *from, const plan *chosen) {
    snapshot self = {.out = out, .from = from, .piece = FALLIBLE_BUFFER};
    buffer catalog = FALLIBLE_BUFFER;
    json to = json_into(&catalog);

    json_open_object(&to, NULL);
    json_add_figure(&to, "time", clock_wall_s());
    replies_add(&to, "status", replies_ask(from, "api/status", NULL));
    replies_add(&to, "runs", replies_ask(from, "api/runs", NULL));
    replies_add(&to, "health", replies_ask(from, "api/health", NULL));
    replies_add(&to, "tags", replies_ask(from, "api/tags", NULL));
    replies_add(&to, "layers", replies_ask(from, "api/layers", NULL));

    json_open_array(&to, "series");
    for (size_t i = 0; i < chosen->series.count && output_is_sound(out); i++) {
        add_listing(&to, &self, &chosen->series.items[i]);
        add_entry(&self, &chosen->series.items[i]);
        if (self.piece.size >= PIECE_BYTES || self.piece.has_failed)
            end_piece(&self);
    }
    end_piece(&self);
    json_close_array(&to);
    json_close_object(&to);

    pieces_write_json(out, "catalog", 0, &catalog);
    buffer_free(&catalog);
    buffer_free(&self.piece);
}

static void write_asset(output *out, const char *name) {
    buffer text = FALLIBLE_BUFFER;

    gzip_unpack(asset_find(name)->gzipped, &text);
    output_write_buffer(out, &text);
    buffer_free(&text);
}

static bool has_text(const plan *chosen) {
    for (size_t i = 0; i < chosen->series.count; i++) {
        if (chosen->series.items[i].pool == KIND_TEXT)
            return true;
    }
    return false;
}

void snapshot_write(output *out, const api *from, const plan *chosen) {
    buffer template = FALLIBLE_BUFFER;

    gzip_unpack(asset_find(ASSET_SNAPSHOT)->gzipped, &template);
    const char *rest = buffer_text(&template);
    if (template.has_failed)
        output_fail(out, "out of memory");

    for (const char *start; output_is_sound(out) && (start = strstr(rest, INCLUDE_START));) {
        const char *name_start = start + strlen(INCLUDE_START);
        const char *end = strstr(name_start, INCLUDE_END);
        char *name = must_format("%.*s", (int)(end - name_start), name_start);

        output_write(out, (span){(const uint8_t *)rest, (size_t)(start - rest)});
        if (strcmp(name, "data") == 0)
            write_data(out, from, chosen);
        else if (strcmp(name, ASSET_MARKDOWN) != 0 || has_text(chosen))
            write_asset(out, name);
        free(name);
        rest = end + strlen(INCLUDE_END);
    }
    output_write(out, span_of(rest));
    buffer_free(&template);
}
