#include "health/trouble.h"

#include "base/memory.h"
#include "query/backscan.h"

enum {
    /* Gradients overflow, look finite for a few steps, and overflow again. That is one trouble. */
    MAX_LULL = 10,

    /* "Mostly" is over half of the last RECENT points, of which one of the last three. */
    RECENT = 20,
    MIN_RECENT = 6,

    /* After so many points of a trouble with lulls, chunks that are as bad are not opened. */
    MAX_TRACED = 8 * CHUNK_POINTS,
};

/* A streak that is taken from its last point to its first. */
typedef struct {
    bad_streak made;
    moment recent[MIN_LASTING];
} streak_builder;

static void lengthen(streak_builder *so_far, const point *at) {
    bad_streak *made = &so_far->made;

    made->first_step = at->step;
    so_far->recent[made->count++ % MIN_LASTING] = (moment){at->step, at->time};
    if (made->count == 1) {
        made->last_time = at->time;
        made->last_step = at->step;
    }
    if (made->count == MIN_LASTING) {
        made->lasting_from = at->time;
        made->lasting_from_step = at->step;
    }

    made->is_lasting = made->count >= MIN_LASTING;
    if (made->is_lasting) {
        made->became_lasting = so_far->recent[made->count % MIN_LASTING].time;
        made->became_lasting_step = so_far->recent[made->count % MIN_LASTING].step;
    }
}

typedef struct {
    trouble found;
    streak_builder unbroken, all;
    uint64_t seen, recently_bad;
    int lull;
    bool has_relapsed; /* so it is no single stretch that has ended */
    bool had_lull;
} tracer;

static void take_point(tracer *trace, const located_point *each) {
    bool is_bad = point_is_nonfinite(&each->at);

    trace->recently_bad += is_bad && trace->seen < RECENT;
    trace->seen++;
    if (is_bad) {
        trace->found.began = (onset){.bad = *each};
        trace->has_relapsed |= trace->lull && trace->all.made.count;
        trace->lull = 0;
        lengthen(&trace->all, &each->at);
        if (!trace->had_lull) {
            lengthen(&trace->unbroken, &each->at);
            trace->found.unbroken_from = each->at.step;
        }
    } else if (trace->lull++ == 0) {
        trace->found.began.before = each->at;
        trace->found.began.has_before = trace->had_lull = true;
    }
}

/* This keeps the cost of a long trouble from growing with it. */
static void skip_chunks(tracer *trace, backscan *walk) {
    bool takes_lulls = trace->had_lull && trace->seen > MAX_TRACED;
    summary skipped = backscan_skip_nonfinite(walk, takes_lulls ? 1.0 / (MAX_LULL + 1) : 1);

    trace->all.made.count += skipped.nonfinite;
    trace->unbroken.made.count += trace->had_lull ? 0 : skipped.nonfinite;
}

static bool trace_writer(const series_view *view, trouble *found) {
    point_filter all = filter_all();
    tracer trace = {0};
    located_point each;
    backscan walk;

    backscan_start(&walk, view, &all);
    while (trace.lull <= (trace.all.made.count ? MAX_LULL : MIN_LASTING - 1) &&
           backscan_next(&walk, &each)) {
        take_point(&trace, &each);
        if (trace.seen > RECENT)
            skip_chunks(&trace, &walk);
    }
    backscan_free(&walk);

    uint64_t recent = trace.seen < RECENT ? trace.seen : RECENT;
    *found = trace.found;
    found->unbroken = trace.unbroken.made.count;
    found->is_mostly_bad = recent >= MIN_RECENT && 2 * trace.recently_bad > recent &&
                           trace.all.made.count > found->unbroken + 1 && trace.has_relapsed;
    found->streak = found->is_mostly_bad ? trace.all.made : trace.unbroken.made;
    return found->unbroken || found->is_mostly_bad;
}

static bool is_writers_end(const segment_view *part) {
    return !part->stands.is_continued && !part->stands.is_aside;
}

/* A point that is logged again later excuses no NaN, so a writer is judged on its own points. */
static bool trace_alone(const series_view *view, size_t index, trouble *found) {
    segment_view part = view->segments[index];
    series_view alone = *view;

    part.stands.replaced.count = 0;
    alone.segments = &part;
    alone.segment_count = 1;
    bool is_found = trace_writer(&alone, found);
    found->began.bad.segment_index = index;
    return is_found;
}

bool trouble_find(const series_view *view, trouble *found) {
    size_t ends = 0;
    bool is_found = false;

    for (size_t i = 0; i < view->segment_count; i++)
        ends += is_writers_end(&view->segments[i]);
    if (ends <= 1)
        return trace_writer(view, found);

    for (size_t i = 0; i < view->segment_count; i++) {
        trouble own;
        if (is_writers_end(&view->segments[i]) && trace_alone(view, i, &own) &&
            (!is_found || own.began.bad.at.time < found->began.bad.at.time)) {
            *found = own;
            is_found = true;
        }
    }
    return is_found;
}
