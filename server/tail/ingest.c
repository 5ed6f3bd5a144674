#include "tail/ingest.h"

#include <inttypes.h>

#include "base/memory.h"

static void refuse(const ingest *state, excess *kept_out, uint64_t offset, size_t count) {
    if (!kept_out->count) {
        kept_out->offset = offset;
        kept_out->time = state->facts.times.latest;
    }
    kept_out->count += count;
}

static uint32_t current_epoch(const ingest *state) {
    return (uint32_t)state->facts.starts.count;
}

static bool is_open(const ingest *state, const track *of) {
    return of->part && of->epoch == current_epoch(state);
}

/* NULL for a tag that is past a limit. */
static tag_state *find_tag(ingest *state, const event_value *value, uint64_t offset) {
    if (value->tag.size > MAX_TAG_BYTES) {
        refuse(state, &state->long_tags, offset, 1);
        return NULL;
    }

    bool has_room = state->tags.by_name.count < MAX_SEGMENTS_PER_FILE;
    tag_state *tag = tags_find(&state->tags, value->tag, has_room);
    if (!tag) {
        refuse(state, &state->excess_series, offset, 1);
    } else if (value->plugin.size) {
        plugin_id before = tag->plugin;
        tag_remember_plugin(tag, value->plugin);
        state->generation += tag->plugin != before && tag->first_track.part;
    }
    return tag;
}

static const char *detail_of(const tag_state *tag, const event_value *value,
                             const sample *meaning) {
    bool is_tensor =
        value->message ? value->message->data_case == TF__VALUE__DATA_TENSOR : value->is_tensor;

    if (meaning->kind == KIND_OTHER)
        return meaning->reason ? meaning->reason : tag->foreign_detail;
    if (meaning->kind == KIND_SCALAR && is_tensor && tag->plugin != PLUGIN_SCALARS)
        return "a tensor that no plugin claims";
    return NULL;
}

/* The segment that a point belongs to, or NULL if it is not to be kept. */
static segment *place_point(ingest *state, tag_state *tag, const event_value *value,
                            const sample *meaning, int64_t step, uint64_t offset) {
    track *open = tag_track(tag, meaning->kind);

    if (is_open(state, open)) {
        if (!tag->is_wanted)
            return NULL;
        ingest_note_step(state, open, step, offset);
        return open->part;
    }
    if (state->segment_count == MAX_SEGMENTS_PER_FILE) {
        refuse(state, &state->excess_series, offset, 1);
        return NULL;
    }

    state->segment_count++;
    open->kind = meaning->kind;
    open->epoch = current_epoch(state);
    open->last_step = step;
    open->part = segment_new(state->target, open->name, open->kind, detail_of(tag, value, meaning),
                             open->epoch);
    return open->part;
}

static void add_value(ingest *state, tag_state *tag, const event *decoded, size_t index,
                      uint64_t offset, batch *points) {
    sample meaning;

    sample_from_value(&decoded->values[index], tag->plugin, &meaning);
    segment *part =
        place_point(state, tag, &decoded->values[index], &meaning, decoded->step, offset);
    if (!part)
        return;

    payload place = {offset, index, meaning.width, meaning.height, meaning.figures};
    *batch_add(points, part, meaning.kind == KIND_SCALAR ? NULL : &place) =
        (point){decoded->step, decoded->time, meaning.value.bits,
                point_flags(meaning.value.type, meaning.nonfinite, state->value_count)};
}

void ingest_event(ingest *state, const event *decoded, uint64_t offset, arena *memory,
                  batch *points) {
    ingest_note_time(&state->facts, decoded->time, offset);
    if (decoded->is_start) {
        *list_add(&state->facts.starts) = (moment){decoded->step, decoded->time};
        state->generation++;
    }

    for (size_t i = 0; i < decoded->value_count; i++, state->value_count++) {
        tag_state *tag = find_tag(state, &decoded->values[i], offset);
        if (tag && tag->is_hparams)
            refuse(state, &state->excess_hparams, offset,
                   hparams_read(&state->facts.hparams, &decoded->values[i], memory));
        else if (tag)
            add_value(state, tag, decoded, i, offset, points);
    }
}

bool ingest_destination(ingest *state, const event_value *value, track **open) {
    tag_state *tag =
        value->tag.size <= MAX_TAG_BYTES ? tags_find(&state->tags, value->tag, false) : NULL;
    if (!tag || tag->is_hparams || !sample_is_plain_scalar(value, tag->plugin))
        return false;

    track *scalars = tag_track(tag, KIND_SCALAR);
    *open = tag->is_wanted ? scalars : NULL;
    return is_open(state, scalars);
}

static void report_excess(const excess *kept_out, const char *path, notice_list *notices,
                          const char *fault, int limit, const char *unit) {
    if (!kept_out->count)
        return;

    char *message =
        must_format("%" PRIu64 " value%s skipped from here on: %s the limit of %d %s",
                    kept_out->count, kept_out->count == 1 ? " was" : "s were", fault, limit, unit);
    *list_add(notices) =
        notice_make(NOTICE_UNREADABLE, path, kept_out->offset, kept_out->time, message);
}

void ingest_report(const ingest *state, const char *path, notice_list *notices) {
    const disorder *first = &state->disordered;

    report_excess(&state->long_tags, path, notices, "a tag is longer than", MAX_TAG_BYTES, "bytes");
    report_excess(&state->excess_series, path, notices, "the file has more than",
                  MAX_SEGMENTS_PER_FILE, "series; is a step part of a tag's name?");
    report_excess(&state->excess_hparams, path, notices, "the file has more than",
                  MAX_HPARAMS_PER_FILE, "hyperparameters");
    if (!first->tag)
        return;

    char *message = must_format("steps repeat or go back, first in \"%s\", from %" PRId64
                                " to %" PRId64 "; every point is kept",
                                first->tag->text, first->step_before, first->step);
    *list_add(notices) = notice_make(NOTICE_STEPS, path, first->offset, 0, message);
}

void ingest_free(ingest *state) {
    tags_free(&state->tags);
    facts_free(&state->facts);
    *state = (ingest){0};
}
