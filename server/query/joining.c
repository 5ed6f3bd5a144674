#include "query/joining.h"

#include "base/memory.h"
#include "query/scan.h"

enum { MAX_SHORT_POINTS = 128, MIN_STRETCH = 8 };

/* A finding names the file of a non-finite point, so such a segment stays as it is. */
static bool is_short_and_plain(const segment_view *part) {
    return chunk_count(part->chunks[0]) <= MAX_SHORT_POINTS && !part->has_nonfinite &&
           !part->stands.is_aside && part->stands.clock_offset == 0;
}

/* Whether their points are in the same order by step, by time and by segment. */
static bool leads_to(const segment_view *part, const segment_view *next) {
    const summary *own = &part->chunks[0]->figures, *later = &next->chunks[0]->figures;

    return own->high_time <= later->low_time &&
           (own->high_step < later->low_step || standing_cuts(&part->stands, later->low_step));
}

static size_t measure_stretch(const segment_view *parts, size_t most) {
    size_t count = 0;

    while (count < most && is_short_and_plain(&parts[count]) &&
           (!count || leads_to(&parts[count - 1], &parts[count])))
        count++;
    return count;
}

static void copy_points(join *into, const series_view *stretch, bool superseded, budget *memory) {
    point *held = must_alloc((CHUNK_POINTS + MAX_SHORT_POINTS) * sizeof *held);
    point_filter filter = filter_all();
    scan *walk = scan_new();
    buffer scratch = {0};
    size_t count = 0;

    filter.superseded = superseded;
    scan_start(walk, stretch, &filter, NO_SMOOTHING);
    for (bool has_more = true; has_more || count;) {
        has_more = scan_next_points(walk);
        memcpy(held + count, walk->points, walk->count * sizeof *held);
        count += walk->count;
        if (count < (has_more ? CHUNK_POINTS : 1))
            continue;

        size_t taken = count < CHUNK_POINTS ? count : CHUNK_POINTS;
        chunk *made = chunk_extend(NULL, held, NULL, taken, memory, &scratch);
        *list_add(&into->chunks) = made;
        into->last_step = held[taken - 1].step;
        count -= taken;
        memmove(held, held + taken, count * sizeof *held);
    }
    buffer_free(&scratch);
    free(walk);
    free(held);
}

join_list *joins_make(const series_view *view, budget *memory) {
    join_list *joins = must_zalloc(1, sizeof *joins);
    series_view stretch = *view;
    size_t ended = 0; /* these cannot grow while the run stays settled */

    while (ended < view->segment_count && view->segments[ended].stands.is_continued)
        ended++;
    for (size_t first = 0; first < ended; first += stretch.segment_count + !stretch.segment_count) {
        stretch.segments = &view->segments[first];
        stretch.segment_count = measure_stretch(stretch.segments, ended - first);
        if (stretch.segment_count < MIN_STRETCH)
            continue;

        join superseded = {.first = first},
             counting = {.first = first, .count = stretch.segment_count};
        copy_points(&superseded, &stretch, true, memory);
        copy_points(&counting, &stretch, false, memory);
        *list_add(joins) = superseded;
        *list_add(joins) = counting;
    }
    return joins;
}
