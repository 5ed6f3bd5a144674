#include "store/clocks.h"

#include "store/series.h"

enum {
    MAX_GAP_STRIDES =
        2,              /* between one segment's last step and the first of one that continues it */
    MAX_LOOK_BACK = 8,  /* among the segments that begin at lower steps */
    ROUGH_LENGTHS = 32, /* lengths below this are exact, and others are as precise */
};

static const double TICK_S = 1e-3;

/* A file begins with its header, and ends with its last point. */
static void measure(source *file) {
    file->begin = file->facts.times.first > 0 ? file->facts.times.first : INFINITY;
    file->end = -INFINITY;
    file->clock_offset = 0;
    file->is_followed = false;

    for (size_t i = 0; i < file->segments.count; i++) {
        const segment *part = file->segments.items[i];
        double first = time_key(part->first.time);
        file->begin = fmin(file->begin, first);

        /* If the clock went back, a file still does not end before it began. */
        file->end =
            fmax(file->end, isnan(part->last.time) ? INFINITY : fmax(first, part->last.time));
    }
}

/* Tags that are logged together take turns at being a point ahead, which must not change the guide.
 */
static uint64_t rough_length(const series *each) {
    unsigned dropped = 0;

    while (each->points >> dropped >= ROUGH_LENGTHS)
        dropped++;
    return each->points >> dropped << dropped;
}

/* The guide is the longest series that several segments share, and of those the first. */
bool clocks_prefer(const series *each, const series *guide) {
    int order = guide ? COMPARE(rough_length(each), rough_length(guide)) : 1;

    if (order < 0 || (!order && each->place >= guide->place))
        return false;
    return each->segments.count > 1 && !series_is_of_machine(each);
}

static const series *longest_shared_series(const run *owner) {
    const series *longest = NULL;

    for (size_t i = 0; i < owner->series.count; i++) {
        const series *each = owner->series.items[i];
        if (clocks_prefer(each, longest))
            longest = each;
    }
    return longest;
}

static int compare_first_steps(const void *left, const void *right) {
    const segment *a = *(segment *const *)left, *b = *(segment *const *)right;
    int order = COMPARE(a->low_step, b->low_step);

    if (!order)
        order = COMPARE(a->source->begin, b->source->begin);
    return order ? order : strcmp(a->source->path->text, b->source->path->text);
}

static bool reaches(const segment *before, const segment *part) {
    double gap = (double)part->low_step - (double)before->high_step;
    return gap <= MAX_GAP_STRIDES * segment_stride(before);
}

/* The segment that the one at `index` continues, unless the clocks already give it a forerunner. */
static const segment *find_forerunner(segment *const *by_step, size_t index) {
    const segment *part = by_step[index], *found = NULL;

    for (size_t back = 1; back <= index && back <= MAX_LOOK_BACK; back++) {
        const segment *before = by_step[index - back];
        if (before->source == part->source || before->low_step == part->low_step)
            continue;

        before->source->is_followed |=
            before->high_step < part->low_step || before->source->end < part->source->begin;
        if (!reaches(before, part))
            continue;
        if (before->source->end < part->source->begin)
            return NULL;
        if (before->high_step < part->low_step &&
            (!found || before->source->end > found->source->end))
            found = before;
    }
    return found;
}

static void put_after(source *file, const source *forerunner) {
    double offset = forerunner->end + TICK_S - file->begin;

    if (isfinite(offset)) {
        file->clock_offset += offset;
        file->begin += offset;
        file->end += offset;
    }
}

void clocks_settle(run *owner) {
    for (size_t i = 0; i < owner->sources.count; i++)
        measure(owner->sources.items[i]);

    const series *guide = owner->sources.count > 1 ? longest_shared_series(owner) : NULL;
    segment_list by_step = {0};
    for (size_t i = 0; guide && i < guide->segments.count; i++) {
        if (!segment_is_of_machine(guide->segments.items[i]))
            *list_add(&by_step) = guide->segments.items[i];
    }
    list_sort(&by_step, compare_first_steps);

    for (size_t i = 1; i < by_step.count; i++) {
        const segment *forerunner = find_forerunner(by_step.items, i);
        if (forerunner)
            put_after(by_step.items[i]->source, forerunner->source);
    }
    list_free(&by_step);
    owner->guide = guide;
}
