#include "query/smoothing.h"

#include "base/memory.h"
#include "query/scan.h"

enum { MIN_CHUNKS = 32 };

/* Copies the marks of the chunks before the first that is new or longer. */
static void copy_marks(trail *made, const trail *earlier, const series_view *view) {
    if (!earlier || earlier->smoothing != made->smoothing ||
        earlier->settled_revision != made->settled_revision)
        return;

    for (size_t s = 0; s < view->segment_count; s++) {
        for (size_t c = 0; c < view->segments[s].chunk_count; c++) {
            const trail_mark *mark = &earlier->marks[made->count];
            if (made->count == earlier->count || mark->segment_index != s ||
                mark->points != chunk_count(view->segments[s].chunks[c]))
                return;
            made->marks[made->count++] = *mark;
        }
    }
}

static void add_marks(trail *made, const series_view *view) {
    point_filter all = filter_all();
    scan *walk = scan_new();

    for (scan_start(walk, view, &all, made->smoothing); scan_next(walk);) {
        if (walk->chunks_seen <= made->count)
            continue;

        if (made->count) {
            walk->average = made->marks[made->count - 1].average;
            walk->bias = made->marks[made->count - 1].bias;
        }
        scan_decode(walk);

        trail_mark *mark = &made->marks[made->count++];
        *mark =
            (trail_mark){.segment_index = (uint32_t)walk->segment_index,
                         .points = (uint32_t)chunk_count(walk->part->chunks[walk->next_chunk - 1]),
                         .average = walk->average,
                         .bias = walk->bias};
        scan_add_smoothed(walk, 0, walk->count, &mark->smoothed);
    }
    free(walk);
}

void smoothing_prepare(store *data, series_view *view, double smoothing) {
    size_t chunks = 0;

    for (size_t i = 0; i < view->segment_count; i++)
        chunks += view->segments[i].chunk_count;
    if (chunks < MIN_CHUNKS)
        return;

    trail *made = must_alloc(sizeof *made + chunks * sizeof *made->marks);
    atomic_init(&made->references, 1);
    made->settled_revision = view->settled_revision;
    made->smoothing = smoothing;
    made->count = 0;

    trail *earlier = view_recall_trail(data, view);
    copy_marks(made, earlier, view);
    trail_release(earlier);
    add_marks(made, view);
    view->trail = made;
    view_keep_trail(data, view);
}
