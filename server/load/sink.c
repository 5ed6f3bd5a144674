#include "load/sink.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/memory.h"
#include "sample/role.h"

sink sink_start(sink_origin origin) {
    return (sink){.origin = origin,
                  .target = source_new(origin.data, origin.path),
                  .facts.is_job_record = job_is_record(origin.path)};
}

void sink_free(sink *into) {
    tags_free(&into->tags);
    free(into->resting);
    facts_free(&into->facts);
    list_free(&into->borrowed);
    damage_list_free(&into->damaged);
    doubts_free(&into->doubts);
    *into = (sink){0};
}

static void note_excess(const sink *into, excess *past_limit, uint64_t offset, size_t count) {
    if (!past_limit->count) {
        past_limit->offset = offset;
        past_limit->time = into->facts.times.latest;
    }
    past_limit->count += count;
}

void sink_note_start(sink *into, moment at) {
    *list_add(&into->facts.starts) = at;
    into->generation++;
}

void sink_note_outcome(sink *into, const outcome *ending) {
    outcome_free(&into->facts.outcome);
    into->facts.outcome = outcome_copy(ending);
    into->generation++;
}

void sink_skip_newer(sink *into, uint64_t offset) {
    note_excess(into, &into->too_new, offset, 1);
}

tag_state *sink_find_tag(sink *into, span name, uint64_t offset) {
    if (name.size > MAX_TAG_BYTES) {
        note_excess(into, &into->long_tags, offset, 1);
        return NULL;
    }

    tag_state *tag = tags_find(&into->tags, name, into->series_count < MAX_SERIES_PER_FILE);
    if (!tag)
        note_excess(into, &into->excess_series, offset, 1);
    return tag;
}

void sink_declare_kind(sink *into, tag_state *tag, sample_kind kind) {
    bool is_first_value = !tag->first_track.part;

    tag->lends_kind |= is_first_value;
    into->generation += tag->declared != kind && !is_first_value;
    tag->declared = kind;
}

static sample_kind declared_in_run(const sink *into, label *tag) {
    return store_declared_kind(into->origin.data, into->origin.run_name, tag);
}

void sink_borrow_kind(sink *into, tag_state *tag) {
    if (tag->declared != KIND_UNKNOWN || tag->has_borrowed)
        return;

    tag->has_borrowed = true;
    tag->declared = declared_in_run(into, tag->first_track.name);
    *list_add(&into->borrowed) = (borrowed_kind){tag->first_track.name, tag->declared};
}

bool sink_borrowed_kinds_hold(const sink *into) {
    for (size_t i = 0; i < into->borrowed.count; i++) {
        const borrowed_kind *each = &into->borrowed.items[i];
        if (declared_in_run(into, each->tag) != each->kind)
            return false;
    }
    return true;
}

static uint32_t current_epoch(const sink *into) {
    return (uint32_t)into->facts.starts.count;
}

static bool is_open(const sink *into, const track *of) {
    return of->part && of->epoch == current_epoch(into);
}

track *sink_scalar_track(const sink *into, tag_state *tag) {
    track *scalars = tag_track(tag, KIND_SCALAR);
    return is_open(into, scalars) ? scalars : NULL;
}

void sink_note_disorder(sink *into, track *open, int64_t step, uint64_t offset) {
    open->may_repeat = role_repeats_steps(open->name->text);
    if (!open->may_repeat)
        into->disordered = (disorder){open->name, open->last_step, step, offset, into->line};
}

static void begin_segment(sink *into, const tag_state *tag, track *open, const sample *value,
                          int64_t step) {
    into->series_count += !open->part;
    into->segment_count++;
    open->kind = value->kind;
    open->epoch = current_epoch(into);
    open->last_step = step;
    open->part = segment_new(into->target, open->name, open->kind, value->detail, open->epoch);
    if (tag->lends_kind && tag->declared == open->kind && kind_has_payload(open->kind))
        segment_declare_kind(open->part);
}

/* The segment that a point belongs to, or NULL if it is not to be kept. */
static segment *place_point(sink *into, tag_state *tag, const sample *value, int64_t step,
                            uint64_t offset) {
    track *open = tag_track(tag, value->kind);

    if (!open->part && into->series_count == MAX_SERIES_PER_FILE) {
        note_excess(into, &into->excess_series, offset, 1);
        return NULL;
    }

    /* Segments cost memory. When a file has had its share, a series goes on in its last one. */
    if (open->part && !is_open(into, open) &&
        into->segment_count - into->series_count == MAX_RESTARTED_SEGMENTS_PER_FILE) {
        note_excess(into, &into->excess_restarts, offset, 1);
        open->epoch = current_epoch(into);
    }

    if (!is_open(into, open))
        begin_segment(into, tag, open, value, step);
    else
        sink_note_step(into, open, step, offset);
    return open->part;
}

void sink_add(sink *into, batch *points, tag_state *tag, const sample *value, moment at,
              uint64_t offset, size_t index) {
    uint64_t order = into->value_count++;
    segment *part = place_point(into, tag, value, at.step, offset);

    if (into->facts.outcome.kind)
        outcome_free(&into->facts.outcome);
    if (!part)
        return;

    payload place = {offset, index, value->width, value->height, value->figures, value->within};
    *batch_add(points, part, kind_has_payload(value->kind) ? &place : NULL) =
        (point){at.step, at.time, value->value.bits,
                point_flags(value->value.type, value->nonfinite, order)};
}

void sink_skip_hparams(sink *into, uint64_t offset, size_t count) {
    note_excess(into, &into->excess_hparams, offset, count);
}

void sink_log_notice(const sink *into, notice made) {
    if (!into->origin.is_silent)
        log_message("%s", made.message);
    notice_free(&made);
}

void sink_add_damage(sink *into, uint64_t start, uint64_t end, const char *cause) {
    damage found = {start, end, into->facts.times.latest, cause};

    if (damage_add(&into->damaged, found))
        sink_log_notice(into, damage_notice(&found, into->origin.path));
}

void sink_add_doubt(sink *into, uint64_t line, const char *cause) {
    const notice *added = doubts_add(&into->doubts, into->origin.path, line, cause);

    if (added && !into->origin.is_silent)
        log_message("%s", added->message);
}

void sink_log_again(const sink *into) {
    for (size_t i = 0; i < into->damaged.listed.count; i++)
        sink_log_notice(into, damage_notice(&into->damaged.listed.items[i], into->origin.path));
    for (size_t i = 0; !into->origin.is_silent && i < into->doubts.listed.count; i++)
        log_message("%s", into->doubts.listed.items[i].message);
}

static void report_skipped(const excess *skipped, const char *path, notice_list *notices,
                           const char *fault, int limit, const char *unit) {
    if (!skipped->count)
        return;

    char *message =
        must_format("%" PRIu64 " value%s skipped from here on: %s the limit of %d %s",
                    skipped->count, skipped->count == 1 ? " was" : "s were", fault, limit, unit);
    *list_add(notices) =
        notice_make(NOTICE_UNREADABLE, path, skipped->offset, skipped->time, message);
}

static void report_steps(const sink *into, notice_list *notices) {
    const disorder *first = &into->disordered;
    const char *path = into->origin.path;

    if (into->excess_restarts.count)
        *list_add(notices) = notice_make(
            NOTICE_STEPS, path, into->excess_restarts.offset, 0,
            must_format("restarts have begun the limit of %d segments, so from here on a restart "
                        "may not supersede the points that it goes back over; all are kept",
                        MAX_RESTARTED_SEGMENTS_PER_FILE));
    if (!first->tag)
        return;

    char *message = must_format("steps repeat or go back, first in \"%s\", from %" PRId64
                                " to %" PRId64 "; every point is kept",
                                first->tag->text, first->step_before, first->step);
    *list_add(notices) = first->line
                             ? notice_make_for_line(NOTICE_STEPS, path, first->line, message)
                             : notice_make(NOTICE_STEPS, path, first->offset, 0, message);
}

void sink_report(const sink *into, notice_list *notices) {
    const char *path = into->origin.path;

    doubts_report(&into->doubts, path, notices);
    report_skipped(&into->long_tags, path, notices, "a tag is longer than", MAX_TAG_BYTES, "bytes");
    report_skipped(&into->excess_series, path, notices, "the file has more than",
                   MAX_SERIES_PER_FILE, "series; is a step part of a tag's name?");
    report_skipped(&into->excess_hparams, path, notices, "the file has more than",
                   MAX_HPARAMS_PER_FILE, "hyperparameters");
    if (into->too_new.count)
        *list_add(notices) =
            notice_make(NOTICE_UNREADABLE, path, into->too_new.offset, into->too_new.time,
                        must_strdup("a newer tailboard wrote this, so how the job ended is not "
                                    "known; upgrade to read it"));
    if (!into->facts.is_job_record)
        report_steps(into, notices);
}
