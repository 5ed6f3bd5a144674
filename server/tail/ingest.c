#include "tail/ingest.h"

#include "base/memory.h"
#include "base/text.h"

/* A tag's open segment of one kind. */
typedef struct track {
    segment *part;
    int64_t last_step;
    uint32_t epoch;
    sample_kind kind;
    struct track *other_kind;
} track;

typedef struct tag_state {
    /* Training loops log their tags in the same order at every step, so the tag that came next last
     * time nearly always comes next again, and one comparison replaces the hashing.
     */
    struct tag_state *successor;
    track first_track;
    plugin_id plugin;
    bool is_hparams, is_wanted;
    char *foreign_detail; /* names the plugin, if that is PLUGIN_FOREIGN */
    label *name;
    size_t name_size;
    bool has_nul; /* then the name is not the bytes of any tag that cleans to it */
} tag_state;

static span name_of(const tag_state *tag) {
    return (span){(const uint8_t *)tag->name->text, tag->name_size};
}

/* Tags are known by their clean names, so two that would look the same are one. */
static tag_state *look_up_tag(ingest *state, span bytes) {
    tag_state *tag = map_get(&state->tags, bytes);
    if (tag && !tag->has_nul)
        return tag;

    char *name = text_clean(bytes);
    tag = map_get(&state->tags, span_of(name));
    if (!tag) {
        tag = must_zalloc(1, sizeof *tag);
        tag->name = label_new(name);
        tag->name_size = strlen(name);
        tag->has_nul = strstr(name, TEXT_NUL) != NULL;
        tag->is_hparams = hparams_owns_tag(bytes);
        tag->is_wanted = name_filter_passes(state->wanted, name);
        map_put(&state->tags, name_of(tag), tag);
    }
    free(name);
    return tag;
}

static inline tag_state *find_tag(ingest *state, span bytes) {
    tag_state *last = state->last_tag, *tag = last ? last->successor : NULL;

    if (!tag || !span_equal(name_of(tag), bytes)) {
        tag = look_up_tag(state, bytes);
        if (last && !tag->has_nul)
            last->successor = tag;
    }
    state->last_tag = tag;
    return tag;
}

/* A writer may name the plugin on a tag's first record alone. */
static void remember_plugin(tag_state *tag, span name) {
    tag->plugin = sample_plugin(name);
    if (tag->plugin != PLUGIN_FOREIGN || tag->foreign_detail)
        return;

    char *clean = text_clean(name);
    tag->foreign_detail = must_format("data for TensorBoard's \"%s\" plugin", clean);
    free(clean);
}

static inline track *find_track(tag_state *tag, sample_kind kind) {
    track *found = &tag->first_track;

    while (found->part && found->kind != kind) {
        if (!found->other_kind)
            found->other_kind = must_zalloc(1, sizeof *found);
        found = found->other_kind;
    }
    return found;
}

/* The segment that a point belongs to, or NULL if it is not to be kept. `reason` is for KIND_OTHER.
 */
static inline segment *place_point(ingest *state, tag_state *tag, sample_kind kind,
                                   const char *reason, int64_t step, uint64_t offset) {
    track *open = find_track(tag, kind);
    uint32_t epoch = (uint32_t)state->facts.starts.count;

    if (!open->part || open->epoch != epoch) {
        const char *detail = kind != KIND_OTHER ? NULL : reason ? reason : tag->foreign_detail;
        open->part = segment_new(state->target, tag->name, kind, detail, epoch);
        open->kind = kind;
        open->epoch = epoch;
    } else if (!tag->is_wanted) {
        return NULL;
    } else if (step <= open->last_step && !state->disordered_tag) {
        state->disordered_tag = tag->name;
        state->step_before_disorder = open->last_step;
        state->step_of_disorder = step;
        state->disorder_offset = offset;
    }
    open->last_step = step;
    return open->part;
}

static inline point make_point(const ingest *state, const event *decoded, number value,
                               bool nonfinite) {
    return (point){decoded->step, decoded->time, value.bits,
                   point_flags(value.type, nonfinite, state->value_count)};
}

static inline void add_scalar(ingest *state, tag_state *tag, const event *decoded, number value,
                              uint64_t offset, batch *points) {
    segment *part = place_point(state, tag, KIND_SCALAR, NULL, decoded->step, offset);
    bool nonfinite = !isfinite(number_to_double(value));

    if (part)
        *batch_add(points, part, NULL) = make_point(state, decoded, value, nonfinite);
}

static void add_any_value(ingest *state, tag_state *tag, const event *decoded, size_t index,
                          uint64_t offset, batch *points) {
    sample meaning;

    sample_from_value(&decoded->values[index], tag->plugin, &meaning);
    if (meaning.kind == KIND_SCALAR) {
        add_scalar(state, tag, decoded, meaning.value, offset, points);
        return;
    }

    segment *part = place_point(state, tag, meaning.kind, meaning.reason, decoded->step, offset);
    payload place = {offset, index, meaning.width, meaning.height, meaning.figures};
    if (part)
        *batch_add(points, part, &place) =
            make_point(state, decoded, meaning.value, meaning.nonfinite);
}

void ingest_event(ingest *state, const event *decoded, uint64_t offset, arena *memory,
                  batch *points) {
    file_facts *facts = &state->facts;

    if (decoded->time > facts->times.last && time_is_known(decoded->time))
        facts->last_time_offset = offset;
    timeline_add(&facts->times, decoded->time);
    if (decoded->is_start)
        *list_add(&facts->starts) = (moment){decoded->step, decoded->time};

    for (size_t i = 0; i < decoded->value_count; i++, state->value_count++) {
        const event_value *value = &decoded->values[i];
        tag_state *tag = find_tag(state, value->tag);
        if (value->plugin.size)
            remember_plugin(tag, value->plugin);

        if (tag->is_hparams)
            hparams_read(&facts->hparams, value, memory);
        else if (sample_is_plain_scalar(value, tag->plugin))
            add_scalar(state, tag, decoded, value->scalar, offset, points);
        else
            add_any_value(state, tag, decoded, i, offset, points);
    }
}

void ingest_free(ingest *state) {
    size_t position = 0;

    for (tag_state *tag; (tag = map_next(&state->tags, &position));) {
        for (track *extra = tag->first_track.other_kind, *next; extra; extra = next) {
            next = extra->other_kind;
            free(extra);
        }
        label_release(tag->name);
        free(tag->foreign_detail);
        free(tag);
    }
    map_free(&state->tags);
    facts_free(&state->facts);
    *state = (ingest){0};
}
