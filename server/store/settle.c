/* Two things supersede: a segment's first point, for the ended segments of its series, and a START,
 * for the ended segments of the whole run. Both are an "opening" here. A folder can hold thousands
 * of files, so openings and segments are matched by sorting, not pair by pair.
 */
#include "store/settle.h"

typedef struct {
    moment at;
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

static int compare_segments(const void *left, const void *right) {
    const segment *a = *(segment *const *)left, *b = *(segment *const *)right;
    int by_time = COMPARE(time_key(a->first.time), time_key(b->first.time));

    return by_time ? by_time : compare_epochs(a->source, a->epoch, b->source, b->epoch);
}

static int compare_openings_by_time(const void *left, const void *right) {
    const opening *a = left, *b = right;
    int by_time = COMPARE(a->at.time, b->at.time);

    return by_time ? by_time : COMPARE(a->order, b->order);
}

static int compare_openings_by_epoch(const void *left, const void *right) {
    const opening *a = left, *b = right;
    int by_epoch = compare_epochs(a->file, a->epoch, b->file, b->epoch);

    return by_epoch ? by_epoch : compare_openings_by_time(a, b);
}

/* Never equal, so that a search lands on the first opening that is strictly later. */
static int compare_time_to_opening(const void *time, const void *item) {
    return *(const double *)time >= ((const opening *)item)->at.time ? 1 : -1;
}

static void add_opening(opening_list *openings, moment at, const source *file, size_t epoch,
                        size_t order) {
    at.time = time_key(at.time);
    *list_add(openings) = (opening){.at = at, .file = file, .epoch = epoch, .order = order};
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

/* Applies to a segment the openings that come after its end. */
static void cut(segment *part, opening_list *openings) {
    /* If the clock went back, a segment still does not end before it began. */
    double end = fmax(time_key(part->first.time), part->last.time);
    size_t index;

    list_search(openings, &end, compare_time_to_opening, &index);
    if (index >= openings->count || isnan(part->last.time))
        return;

    opening *next = &openings->items[index];
    if (!next->has_ended || part->high_step > next->highest_ended)
        next->highest_ended = part->high_step;
    next->has_ended = true;

    if (next->lowest_step <= (part->is_cut ? part->cutoff : part->high_step)) {
        part->is_cut = true;
        part->cutoff = next->lowest_step;
    }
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

static void settle_series(series *each, size_t order, opening_list *starts,
                          opening_list *effective) {
    opening_list firsts = {0};

    list_sort(&each->segments, compare_segments);
    for (size_t i = 0; each->segments.count > 1 && i < each->segments.count; i++) {
        const segment *part = each->segments.items[i];
        add_opening(&firsts, part->first, part->source, part->epoch, order);
    }
    prepare(&firsts);

    for (size_t i = 0; i < each->segments.count; i++) {
        segment *part = each->segments.items[i];
        part->place = (uint32_t)i;
        part->is_cut = false;
        cut(part, &firsts);
        cut(part, starts);
    }
    collect(&firsts, effective);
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
        for (size_t s = 0; s < file->facts.starts.count; s++)
            add_opening(&starts, file->facts.starts.items[s], file, s + 1, 0);
    }
    prepare(&starts);

    for (size_t i = 0; i < owner->series.count; i++)
        settle_series(owner->series.items[i], i + 1, &starts, &effective);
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
    times.latest = 0; /* which depends on the clock: see view.c */
    owner->times = times;
}

/* Tags count steps differently, and some log only at step 0, so take the highest. What ended before
 * the last restart no longer says where training is.
 */
static void set_last_step(run *owner) {
    const moment_list *restarts = &owner->restarts;
    moment since =
        restarts->count ? restarts->items[restarts->count - 1] : (moment){INT64_MIN, -INFINITY};

    owner->has_last_step = owner->series.count > 0;
    owner->last_step = since.step;
    owner->has_many_steps = false;
    for (size_t i = 0; i < owner->series.count; i++) {
        const segment_list *parts = &owner->series.items[i]->segments;
        for (size_t s = 0; s < parts->count; s++) {
            moment last = parts->items[s]->last;
            int64_t some_step = owner->series.items[0]->segments.items[0]->first.step;
            owner->has_many_steps |=
                last.step != some_step || parts->items[s]->high_step != some_step;
            if (time_key(last.time) >= since.time && last.step > owner->last_step)
                owner->last_step = last.step;
        }
    }
}

void run_settle(run *changed) {
    if (changed->settled_revision == changed->revision)
        return;

    list_sort(&changed->sources, compare_sources);
    supersede(changed);
    set_times(changed);
    set_last_step(changed);
    changed->settled_revision = changed->revision;
}
