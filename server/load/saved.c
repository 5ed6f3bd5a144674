#include "load/saved.h"

#include "load/rest.h"

placed_chunk_list sink_list_chunks(const sink *from) {
    placed_chunk_list all = {0};

    for (size_t i = 0; i < source_segment_count(from->target); i++) {
        segment_outline part = source_outline(from->target, i);
        uint64_t of_tag = hash_bytes(0, span_of(part.tag));
        uint64_t of_segment = hash_mix(hash_mix(of_tag, part.kind), part.epoch);
        for (size_t c = 0; c < part.chunk_count; c++)
            *list_add(&all) = (placed_chunk){hash_mix(of_segment, c), part.chunks[c],
                                             kind_has_payload(part.kind)};
    }
    return all;
}

static void archive_hparams(hparam_list *hparams, archive *kept) {
    archive_list_count(kept, hparams);
    for (size_t i = 0; i < hparams->count; i++) {
        hparam *each = &hparams->items[i];
        archive_text(kept, &each->name);
        archive_text(kept, &each->text);
        archive_value(kept, &each->type);
        archive_value(kept, &each->number);
    }
}

static void archive_outcome(outcome *ending, archive *kept) {
    archive_value(kept, &ending->kind);
    archive_value(kept, &ending->is_recorded);
    archive_value(kept, &ending->has_exit_code);
    archive_value(kept, &ending->exit_code);
    archive_value(kept, &ending->signal);
    archive_text(kept, &ending->message);
    archive_value(kept, &ending->time);
}

static void archive_job(job_ending *job, archive *kept) {
    archive_outcome(&job->outcome, kept);
    archive_list_count(kept, &job->runs);
    for (size_t i = 0; i < job->runs.count; i++) {
        archive_text(kept, &job->runs.items[i].name);
        archive_value(kept, &job->runs.items[i].bytes);
    }
    archive_value(kept, &job->wrote_nothing);
    archive_text(kept, &job->last);
}

/* The notices and the byte counts are made anew at each commit. */
static void archive_facts(file_facts *facts, archive *kept) {
    archive_value(kept, &facts->times);
    archive_value(kept, &facts->last_time_offset);
    archive_list(kept, &facts->starts);
    archive_value(kept, &facts->is_in_order);
    archive_value(kept, &facts->is_held_out);
    archive_hparams(&facts->hparams, kept);
    archive_outcome(&facts->outcome, kept);
    archive_job(&facts->job, kept);
}

static void archive_doubts(doubt_list *doubts, archive *kept) {
    archive_list_count(kept, &doubts->listed);
    for (size_t i = 0; i < doubts->listed.count; i++) {
        notice *each = &doubts->listed.items[i];
        archive_value(kept, &each->kind);
        archive_text(kept, &each->file);
        archive_text(kept, &each->message);
    }
    archive_value(kept, &doubts->unlisted);
    archive_value(kept, &doubts->last_line);
}

/* Returns the tag of that name, which is added when loading. NULL stays NULL. */
static tag_state *archive_tag(sink *into, archive *kept, const char *name) {
    name = archive_borrowed_text(kept, name);
    return name ? tags_named(&into->tags, name) : NULL;
}

static void archive_tags(sink *into, archive *kept) {
    size_t position = 0;

    for (size_t left = archive_count(kept, into->tags.by_name.count); left; left--) {
        tag_state *tag = archive_is_loading(kept) ? NULL : map_next(&into->tags.by_name, &position);
        tag = archive_tag(into, kept, tag ? tag->first_track.name->text : NULL);
        if (!archive_require(kept, tag))
            return;

        archive_value(kept, &tag->declared);
        archive_value(kept, &tag->lends_kind);
        archive_value(kept, &tag->has_borrowed);
        archive_text(kept, &tag->detail);
    }
}

static void archive_borrowed_kinds(sink *into, archive *kept) {
    archive_list_count(kept, &into->borrowed);
    for (size_t i = 0; i < into->borrowed.count; i++) {
        borrowed_kind *each = &into->borrowed.items[i];
        tag_state *tag = archive_tag(into, kept, each->tag ? each->tag->text : NULL);
        each->tag = archive_require(kept, tag) ? tag->first_track.name : each->tag;
        archive_value(kept, &each->kind);
    }
}

static void archive_disorder(sink *into, archive *kept) {
    disorder *first = &into->disordered;
    tag_state *tag = archive_tag(into, kept, first->tag ? first->tag->text : NULL);

    first->tag = tag ? tag->first_track.name : first->tag;
    archive_value(kept, &first->step_before);
    archive_value(kept, &first->step);
    archive_value(kept, &first->offset);
    archive_value(kept, &first->line);
}

/* Returns the segment's tag, or NULL if the archive has failed. */
static tag_state *archive_outline(sink *into, archive *kept, segment_outline *part) {
    tag_state *tag = archive_tag(into, kept, part->tag);

    part->detail = archive_borrowed_text(kept, part->detail);
    archive_value(kept, &part->kind);
    archive_value(kept, &part->epoch);
    archive_value(kept, &part->declares_kind);
    archive_value(kept, &part->first);
    archive_value(kept, &part->last);
    archive_value(kept, &part->chunk_count);
    return archive_require(kept, tag && part->chunk_count) ? tag : NULL;
}

static segment *restore_segment(sink *into, label *tag, const segment_outline *part,
                                const placed_chunk *chunks, batch *points) {
    segment *made = segment_new(into->target, tag, part->kind, part->detail, part->epoch);

    if (part->declares_kind)
        segment_declare_kind(made);
    for (size_t i = 0; i < part->chunk_count; i++)
        batch_add_chunk(points, made, chunk_retain(chunks[i].points), part->first, part->last);
    return made;
}

/* A track is kept with the segment that it goes on in. */
static void archive_track(archive *kept, track *open, segment *part, sample_kind kind) {
    bool is_current = open->part == part;

    archive_value(kept, &is_current);
    if (!is_current)
        return;

    open->part = part;
    open->kind = kind;
    archive_value(kept, &open->last_step);
    archive_value(kept, &open->epoch);
    archive_value(kept, &open->may_repeat);
}

static void archive_segments(sink *into, archive *kept, const placed_chunk_list *chunks,
                             batch *points) {
    size_t count = archive_count(kept, source_segment_count(into->target));

    for (size_t i = 0, taken = 0; i < count; i++) {
        segment_outline part =
            archive_is_loading(kept) ? (segment_outline){0} : source_outline(into->target, i);
        tag_state *tag = archive_outline(into, kept, &part);
        if (!tag)
            return;

        if (archive_is_loading(kept)) {
            if (!archive_require(kept, part.chunk_count <= chunks->count - taken))
                return;
            part.self =
                restore_segment(into, tag->first_track.name, &part, chunks->items + taken, points);
            taken += part.chunk_count;
        }
        archive_track(kept, tag_track(tag, part.kind), part.self, part.kind);
    }
}

void sink_archive(sink *into, archive *kept, const placed_chunk_list *chunks, batch *points) {
    sink_wake(into);
    archive_facts(&into->facts, kept);
    archive_value(kept, &into->marks);
    archive_value(kept, &into->value_count);
    archive_value(kept, &into->series_count);
    archive_value(kept, &into->segment_count);
    archive_value(kept, &into->line);
    archive_doubts(&into->doubts, kept);
    archive_value(kept, &into->long_tags);
    archive_value(kept, &into->excess_series);
    archive_value(kept, &into->excess_restarts);
    archive_value(kept, &into->excess_hparams);
    archive_value(kept, &into->too_new);
    archive_tags(into, kept);
    archive_borrowed_kinds(into, kept);
    archive_disorder(into, kept);
    archive_segments(into, kept, chunks, points);
}
