#include "store/growth.h"

#include "store/clocks.h"
#include "store/series.h"
#include "store/settle.h"

former_end_list growth_begin(const source *file, const batch *points) {
    former_end_list ends = {0};
    run *owner = file->run;

    for (size_t i = 0; owner && owner->is_settled && i < points->drafts.count; i++) {
        segment *part = points->drafts.items[i]->part;
        owner->is_settled = part->may_grow;
        if (part->may_grow)
            *list_add(&ends) = (former_end){part, part->last, part->low_step, segment_points(part)};
    }
    return ends;
}

static bool are_same_starts(const moment_list *a, const moment_list *b) {
    return a->count == b->count &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

/* The gap between one file's last time and a later one's first counts as a pause. */
static bool have_facts_only_grown(const source *file, const file_facts *stale) {
    const source_list *files = &file->run->sources;
    const file_facts *fresh = &file->facts;
    const timeline *now = &fresh->times, *was = &stale->times;

    return (file->is_notable || fresh->is_job_record) && now->first == was->first &&
           now->last >= was->last && now->longest_pause_s >= was->longest_pause_s &&
           (now->last == was->last || fresh->is_job_record ||
            was->last >= files->items[files->count - 1]->facts.times.first) &&
           fresh->is_in_order == stale->is_in_order && fresh->is_held_out == stale->is_held_out &&
           are_same_starts(&fresh->starts, &stale->starts);
}

static bool has_only_grown(const former_end *was) {
    const segment *part = was->part;

    return part->low_step == was->low_step && part->high_step < INT64_MAX &&
           part->last.step >= was->last.step &&
           (part->last.time >= was->last.time || (isnan(part->last.time) && isnan(was->last.time)));
}

static void move_to_front(run *owner, series *grown) {
    if (grown != owner->newest_grown) {
        if (grown->grown_revision)
            grown->newer->older = grown->older;
        if (grown->grown_revision && grown->older)
            grown->older->newer = grown->newer;

        grown->older = owner->newest_grown;
        if (grown->older)
            grown->older->newer = grown;
        owner->newest_grown = grown;
    }
    grown->grown_revision = owner->revision;
}

/* Returns false, and may have done a part, if more has happened than growth. */
static bool take_in(const source *file, const former_end_list *ends) {
    run *owner = file->run;

    for (size_t i = 0; i < ends->count; i++) {
        const former_end *was = &ends->items[i];
        if (!has_only_grown(was))
            return false;

        was->part->whole->points += segment_points(was->part) - was->points;
        series_note_high_step(was->part);
        move_to_front(owner, was->part->whole);
        run_note_last_step(owner, was->part);
    }
    for (size_t i = 0; owner->guide && i < ends->count; i++) {
        if (clocks_prefer(ends->items[i].part->whole, owner->guide))
            return false;
    }

    if (!file->facts.is_job_record) {
        const timeline *own = &file->facts.times;
        owner->times.last = fmax(owner->times.last, own->last);
        owner->times.longest_pause_s = fmax(owner->times.longest_pause_s, own->longest_pause_s);
    }
    return true;
}

void growth_finish(const source *file, former_end_list *ends, const file_facts *stale) {
    if (file->run && file->run->is_settled)
        file->run->is_settled = have_facts_only_grown(file, stale) && take_in(file, ends);
    list_free(ends);
}
