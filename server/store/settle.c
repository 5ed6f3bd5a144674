/* Two things supersede a whole range of steps: a segment's first point, for the ended segments of
 * its series, and a START, for the ended segments of the whole run. Both are an "opening" here. A
 * segment that only repeats one step is none, and replaces just that point.
 *
 * A folder can hold thousands of files, so all this is matched by sorting, not pair by pair.
 */
#include "store/settle.h"

#include "store/clocks.h"
#include "store/series.h"

typedef struct {
    moment at;
    double begin; /* by the run's clock */
    const source *file;
    size_t epoch;          /* of the file: the one that it belongs to, or that it starts */
    size_t order;          /* breaks ties between equal times */
    int64_t lowest_step;   /* of this opening and all later ones */
    int64_t highest_ended; /* the highest step of the segments that end just before it */
    bool has_ended;
} opening;

typedef LIST(opening) opening_list;

static int compare_sources(const void *left, const void *right) {
    const source *a = *(source *const *)left, *b = *(source *const *)right;
    int by_time = COMPARE(a->facts.times.first, b->facts.times.first);

    return by_time ? by_time : strcmp(a->path->text, b->path->text);
}

static int compare_epochs(const source *a_file, size_t a, const source *b_file, size_t b) {
    return a_file == b_file ? COMPARE(a, b) : strcmp(a_file->path->text, b_file->path->text);
}

/* These are by the run's clock. */

static double first_time(const segment *part) {
    if (part->source->facts.is_in_order)
        return part->source->begin;
    return time_key(part->first.time) + part->source->clock_offset;
}

static double last_time(const segment *part) {
    if (isnan(part->last.time))
        return INFINITY;
    return fmax(first_time(part), part->last.time + part->source->clock_offset);
}

/* Writers are concurrent if their files overlap, however seldom they log a tag. */
static double writer_begin(const segment *part) {
    return part->epoch ? first_time(part) : part->source->begin;
}

static double writer_end(const segment *part) {
    return part->epoch < part->source->facts.starts.count ? last_time(part) : part->source->end;
}

static int compare_segments(const void *left, const void *right) {
    const segment *a = *(segment *const *)left, *b = *(segment *const *)right;
    int by_time = COMPARE(first_time(a), first_time(b));

    return by_time ? by_time : compare_epochs(a->source, a->epoch, b->source, b->epoch);
}

static int compare_openings_by_time(const void *left, const void *right) {
    const opening *a = left, *b = right;
    int by_time = COMPARE(a->begin, b->begin);

    return by_time ? by_time : COMPARE(a->order, b->order);
}

static int compare_openings_by_epoch(const void *left, const void *right) {
    const opening *a = left, *b = right;
    int order = compare_epochs(a->file, a->epoch, b->file, b->epoch);

    if (!order)
        order = COMPARE(a->at.time, b->at.time);
    return order ? order : COMPARE(a->order, b->order);
}

/* Never equal, so that a search lands on the first opening that is strictly later. */
static int compare_time_to_opening(const void *time, const void *item) {
    return *(const double *)time >= ((const opening *)item)->begin ? 1 : -1;
}

static void add_opening(opening_list *openings, moment at, double begin, const source *file,
                        size_t epoch, size_t order) {
    at.time = time_key(at.time);
    *list_add(openings) =
        (opening){.at = at, .begin = begin, .file = file, .epoch = epoch, .order = order};
}

static void prepare(opening_list *openings) {
    int64_t lowest = INT64_MAX;

    list_sort(openings, compare_openings_by_time);
    for (size_t i = openings->count; i-- > 0;) {
        opening *each = &openings->items[i];
        lowest = each->at.step < lowest ? each->at.step : lowest;
        each->lowest_step = lowest;
    }
}

/* Applies to a segment the openings that come after its end. Returns whether there are any. */
static bool cut(segment *part, double end, opening_list *openings) {
    standing *stands = &part->stands;
    size_t index;

    list_search(openings, &end, compare_time_to_opening, &index);
    if (index >= openings->count)
        return false;

    opening *next = &openings->items[index];
    if (!next->has_ended || part->high_step > next->highest_ended)
        next->highest_ended = part->high_step;
    next->has_ended = true;

    if (next->lowest_step <= (stands->is_cut ? stands->cutoff : part->high_step)) {
        stands->is_cut = true;
        stands->cutoff = next->lowest_step;
    }
    return true;
}

/* Moves the openings that superseded something to `effective`, and drops the others. */
static void collect(opening_list *openings, opening_list *effective) {
    int64_t highest = INT64_MIN;
    bool any_ended = false;

    for (size_t i = 0; i < openings->count; i++) {
        const opening *each = &openings->items[i];
        if (each->has_ended && each->highest_ended > highest)
            highest = each->highest_ended;
        any_ended |= each->has_ended;
        if (any_ended && each->at.step <= highest)
            *list_add(effective) = *each;
    }
    list_free(openings);
}

static bool has_one_step(const segment *part) {
    return part->low_step == part->high_step;
}

static void find_resume_steps(const run *owner) {
    for (size_t i = 0; i < owner->sources.count; i++)
        owner->sources.items[i]->resume_step = INT64_MAX;

    for (size_t i = 0; i < owner->series.count; i++) {
        const segment_list *parts = &owner->series.items[i]->segments;
        for (size_t s = 0; parts->count > 1 && s < parts->count; s++) {
            const segment *part = parts->items[s];
            if (!has_one_step(part) && part->low_step < part->source->resume_step)
                part->source->resume_step = part->low_step;
        }
    }
}

/* A later validate() or test() may log many steps, and counts them from 0. */
static void find_evaluations(const run *owner) {
    bool trains = false;

    for (size_t i = 0; i < owner->sources.count; i++)
        owner->sources.items[i]->only_evaluates = false;
    for (size_t i = 0; owner->sources.count > 1 && i < owner->series.count; i++) {
        const segment_list *parts = &owner->series.items[i]->segments;
        tag_meaning meaning = series_meaning(owner->series.items[i]);
        trains |= meaning.role == ROLE_LOSS && !split_is_held_out(meaning.split);
        for (size_t s = 0; split_is_held_out(meaning.split) && s < parts->count; s++)
            parts->items[s]->source->only_evaluates = true;
    }
    for (size_t i = 0; owner->sources.count > 1 && i < owner->series.count; i++) {
        const segment_list *parts = &owner->series.items[i]->segments;
        tag_meaning meaning = series_meaning(owner->series.items[i]);
        bool is_training =
            !trains || (meaning.role == ROLE_LOSS && !split_is_held_out(meaning.split));
        for (size_t s = 0; is_training && s < parts->count; s++)
            parts->items[s]->source->only_evaluates = false;
    }
}

/* One step that lies before all the curves of its file, as hp_metric or a later validation does. */
static bool is_repeat(const segment *part) {
    return has_one_step(part) && !part->epoch && part->low_step < part->source->resume_step;
}

/* The repeats of one step, or of the steps from there on. */
typedef struct {
    int64_t step;
    const segment *newest;
    double newest_from_here;
} repeat;

typedef LIST(repeat) repeat_list;

static int compare_repeats(const void *left, const void *right) {
    const repeat *a = left, *b = right;
    return a->step != b->step ? COMPARE(a->step, b->step)
                              : COMPARE(writer_begin(b->newest), writer_begin(a->newest));
}

static int compare_step_to_repeat(const void *step, const void *item) {
    return COMPARE(*(const int64_t *)step, ((const repeat *)item)->step);
}

/* Leaves the newest of each step, in the order of steps. */
static void prepare_repeats(repeat_list *repeats) {
    size_t kept = 0;
    double newest = -INFINITY;

    list_sort(repeats, compare_repeats);
    for (size_t i = 0; i < repeats->count; i++) {
        if (!kept || repeats->items[i].step != repeats->items[kept - 1].step)
            repeats->items[kept++] = repeats->items[i];
    }
    repeats->count = kept;

    for (size_t i = kept; i-- > 0;) {
        newest = fmax(newest, writer_begin(repeats->items[i].newest));
        repeats->items[i].newest_from_here = newest;
    }
}

static void apply_repeats(run *owner, segment *part, const repeat_list *repeats) {
    size_t index;

    /* Where each point has a file of its own, those continue each other. */
    list_search(repeats, &part->low_step, compare_step_to_repeat, &index);
    if (has_one_step(part) && index < repeats->count)
        part->stands.is_continued |= repeats->items[index].newest_from_here > writer_end(part);

    for (; index < repeats->count && repeats->items[index].step <= part->high_step; index++) {
        const repeat *each = &repeats->items[index];
        if (!(writer_begin(each->newest) > writer_end(part)))
            continue;

        *list_add(&part->stands.replaced) = each->step;
        if (!owner->replacing && !role_repeats_steps(part->tag->text))
            owner->replacing = each->newest;
    }
}

/* In a file whose lines give the order, an attempt is cut by the starts and the segments after it.
 */
static void settle_in_order(segment_list *parts) {
    for (size_t i = parts->count; i-- > 0;) {
        segment *part = parts->items[i];
        const segment *next = i + 1 < parts->count && parts->items[i + 1]->source == part->source
                                  ? parts->items[i + 1]
                                  : NULL;
        const moment_list *starts = &part->source->facts.starts;
        if (!part->source->facts.is_in_order)
            continue;

        int64_t cutoff = !next                                    ? INT64_MAX
                         : next->stands.cutoff < next->first.step ? next->stands.cutoff
                                                                  : next->first.step;
        for (size_t s = part->epoch; s < (next ? next->epoch : starts->count); s++)
            cutoff = starts->items[s].step < cutoff ? starts->items[s].step : cutoff;
        part->stands = (standing){
            .is_cut = cutoff <= part->high_step, .cutoff = cutoff, .is_continued = next != NULL};
    }
}

static void allow_growth(const segment_list *parts, bool is_allowed) {
    for (size_t i = 0; i < parts->count; i++)
        parts->items[i]->may_grow = is_allowed && !parts->items[i]->stands.is_continued;
}

/* Returns when the newest of the writers began that may supersede another's points. */
static double settle_series(run *owner, series *each, opening_list *starts,
                            opening_list *effective) {
    opening_list firsts = {0}, evaluations = {0};
    repeat_list repeats = {0};
    int64_t end_of_curves = INT64_MIN;
    double newest_begin = -INFINITY;
    bool has_repeat_ahead = false; /* which is set aside once a curve passes it */

    list_sort(&each->segments, compare_segments);
    for (size_t i = 0; each->segments.count > 1 && i < each->segments.count; i++) {
        const segment *part = each->segments.items[i];
        if (part->source->facts.is_in_order || segment_is_of_machine(part))
            continue;
        if (is_repeat(part))
            *list_add(&repeats) = (repeat){part->low_step, part, 0};
        else
            add_opening(part->source->only_evaluates ? &evaluations : &firsts, part->first,
                        writer_begin(part), part->source, part->epoch, each->place + 1);
        newest_begin = fmax(newest_begin, writer_begin(part));
        if (!has_one_step(part) && part->high_step > end_of_curves)
            end_of_curves = part->high_step;
    }
    prepare(&firsts);
    prepare(&evaluations);
    prepare_repeats(&repeats);

    for (size_t i = 0; i < each->segments.count; i++) {
        segment *part = each->segments.items[i];
        list_free(&part->stands.replaced);
        part->place = (uint32_t)i;
        if (segment_is_of_machine(part))
            part->stands = (standing){.is_continued = i + 1 < each->segments.count};
        if (part->source->facts.is_in_order || segment_is_of_machine(part))
            continue;

        part->stands = (standing){.clock_offset = part->source->clock_offset};
        part->stands.is_continued = cut(part, writer_end(part), &firsts);
        if (part->source->only_evaluates)
            part->stands.is_continued |= cut(part, writer_end(part), &evaluations);
        if (is_repeat(part) && !part->stands.is_continued) {
            part->stands.is_aside = part->low_step < end_of_curves;
            has_repeat_ahead |= !part->stands.is_aside;
        }
        cut(part, last_time(part), starts);
        apply_repeats(owner, part, &repeats);
    }
    settle_in_order(&each->segments);
    allow_growth(&each->segments, !has_repeat_ahead);

    collect(&firsts, effective);
    list_free(&evaluations);
    list_free(&repeats);
    return newest_begin;
}

/* Leaves `may_grow` only to a curve whose writer has outlasted every opening. */
static void find_growing(const run *owner, double newest_begin, double newest_start) {
    for (size_t i = 0; i < owner->sources.count; i++) {
        const source *file = owner->sources.items[i];
        bool is_writing = !file->is_followed && file->end >= newest_begin;

        for (size_t s = 0; s < file->segments.count; s++) {
            segment *part = file->segments.items[s];
            part->may_grow &= is_writing && part->epoch == file->facts.starts.count &&
                              !has_one_step(part) && last_time(part) >= newest_start;
        }
    }
}

/* Every tag of a resumed run opens anew, but that is one restart: the earliest of its epoch. */
static void set_restarts(run *owner, opening_list *effective) {
    size_t kept = 0;

    list_sort(effective, compare_openings_by_epoch);
    for (size_t i = 0; i < effective->count; i++) {
        const opening *each = &effective->items[i];
        const opening *before = kept ? &effective->items[kept - 1] : NULL;
        if (!before || before->file != each->file || before->epoch != each->epoch) {
            effective->items[kept] = *each;
            effective->items[kept].order = kept;
            kept++;
        }
    }
    effective->count = kept;

    list_sort(effective, compare_openings_by_time);
    owner->restarts.count = 0;
    for (size_t i = 0; i < effective->count; i++)
        *list_add(&owner->restarts) = effective->items[i].at;
}

static void supersede(run *owner) {
    opening_list starts = {0}, effective = {0};

    for (size_t i = 0; i < owner->sources.count; i++) {
        const source *file = owner->sources.items[i];
        for (size_t s = 0; s < file->facts.starts.count; s++) {
            moment start = file->facts.starts.items[s];
            add_opening(file->facts.is_in_order ? &effective : &starts, start,
                        file->facts.is_in_order ? file->begin
                                                : time_key(start.time) + file->clock_offset,
                        file, s + 1, 0);
        }
    }
    prepare(&starts);
    owner->replacing = NULL;

    double newest_begin = -INFINITY;
    for (size_t i = 0; i < owner->series.count; i++)
        newest_begin =
            fmax(newest_begin, settle_series(owner, owner->series.items[i], &starts, &effective));
    find_growing(owner, newest_begin,
                 starts.count ? starts.items[starts.count - 1].begin : -INFINITY);
    collect(&starts, &effective);

    set_restarts(owner, &effective);
    list_free(&effective);
}

static void set_times(run *owner) {
    timeline times = {0};

    for (size_t i = 0; i < owner->sources.count; i++) {
        const timeline *file = &owner->sources.items[i]->facts.times;
        timeline_add(&times, file->first);
        times.last = fmax(times.last, file->last);
        times.longest_pause_s = fmax(times.longest_pause_s, file->longest_pause_s);
    }
    times.latest = 0; /* which depends on the clock: see view_runs.c */
    owner->times = times;
}

static moment last_restart(const run *owner) {
    const moment_list *restarts = &owner->restarts;
    return restarts->count ? restarts->items[restarts->count - 1] : (moment){INT64_MIN, -INFINITY};
}

/* Tags count steps differently, and some log only at step 0, so take the highest. What ended before
 * the last restart no longer says where training is.
 */
void run_note_last_step(run *owner, const segment *part) {
    const file_facts *facts = &part->source->facts;
    bool is_current = facts->is_in_order ? part->epoch == facts->starts.count
                                         : time_key(part->last.time) >= last_restart(owner).time;

    if (is_current && !segment_is_of_machine(part) && part->last.step > owner->last_step)
        owner->last_step = part->last.step;
}

static void set_last_step(run *owner) {
    int64_t some_step = 0;

    owner->has_last_step = false;
    owner->last_step = last_restart(owner).step;
    owner->has_many_steps = false;
    for (size_t i = 0; i < owner->sources.count; i++) {
        const segment_list *parts = &owner->sources.items[i]->segments;
        for (size_t s = 0; s < parts->count; s++) {
            const segment *part = parts->items[s];
            some_step = owner->has_last_step ? some_step : part->low_step;
            owner->has_last_step = true;
            owner->has_many_steps |= part->low_step != some_step || part->high_step != some_step;
            run_note_last_step(owner, part);
        }
    }
}

static void measure_series(run *owner) {
    owner->newest_grown = NULL;
    for (size_t i = 0; i < owner->series.count; i++) {
        series *each = owner->series.items[i];
        each->place = (uint32_t)i;
        each->points = each->grown_revision = 0;
        each->high_step = INT64_MIN;
        joins_free(each->joins);
        each->joins = NULL;
        for (size_t s = 0; s < each->segments.count; s++) {
            each->points += segment_points(each->segments.items[s]);
            series_note_high_step(each->segments.items[s]);
        }
    }
}

static bool is_notable(const source *file) {
    const file_facts *facts = &file->facts;

    for (size_t i = 0; i < file->segments.count; i++) {
        if (file->segments.items[i]->may_grow)
            return true;
    }
    return facts->hparams.count || facts->notices.count || facts->outcome.kind ||
           facts->is_held_out || facts->bytes_read < facts->bytes_total;
}

static void find_notable(run *owner) {
    owner->notable.count = 0;
    memset(&owner->others, 0, sizeof owner->others);
    for (size_t i = 0; i < owner->sources.count; i++) {
        source *file = owner->sources.items[i];
        file->is_notable = is_notable(file);
        if (file->is_notable) {
            *list_add(&owner->notable) = file;
            continue;
        }

        owner->others.bytes += file->facts.bytes_total;
        owner->others.last = fmax(owner->others.last, file->facts.times.last);
        owner->others.latest = fmax(owner->others.latest, file->facts.times.latest);
    }
}

void run_settle(run *changed) {
    if (changed->is_settled)
        return;

    list_sort(&changed->sources, compare_sources);
    measure_series(changed);
    clocks_settle(changed);
    find_resume_steps(changed);
    find_evaluations(changed);
    supersede(changed);
    set_times(changed);
    set_last_step(changed);
    find_notable(changed);
    changed->is_settled = true;
    changed->settled_revision = changed->revision;
}
