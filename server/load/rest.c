#include "load/rest.h"

#include "base/memory.h"

/* What a tag has that its one segment does not. */
struct resting_tag {
    sample_kind declared;
    bool lends_kind;
};

void sink_rest(sink *into) {
    size_t count = into->tags.by_name.count;
    if (!count || count != into->segment_count || count != into->series_count ||
        into->borrowed.count)
        return;

    resting_tag *kept = must_alloc(count * sizeof *kept);
    for (size_t i = 0; i < count; i++) {
        const tag_state *tag = tags_named(&into->tags, source_outline(into->target, i).tag);
        if (tag->detail || tag->first_track.other_kind) {
            free(kept);
            return;
        }
        kept[i] = (resting_tag){tag->declared, tag->lends_kind};
    }
    into->resting = kept;
    tags_free(&into->tags);
}

void sink_wake(sink *into) {
    for (size_t i = 0; into->resting && i < into->segment_count; i++) {
        segment_outline part = source_outline(into->target, i);
        tag_state *tag = tags_named(&into->tags, part.tag);
        track *open = &tag->first_track;

        tag->declared = into->resting[i].declared;
        tag->lends_kind = into->resting[i].lends_kind;
        open->part = part.self;
        open->kind = part.kind;
        open->epoch = part.epoch;
        open->last_step = part.last.step;
    }
    free(into->resting);
    into->resting = NULL;
}
