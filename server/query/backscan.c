#include "query/backscan.h"

#include "base/memory.h"

/* What is left of one segment. A chunk is decoded only once it may hold the next point. */
typedef struct lane {
    const segment_view *part;
    size_t chunks_left; /* before the decoded one */
    size_t points_left; /* in the decoded one; the last of them passes the filter */
    point *points;
    payload *payloads;
} lane;

static uint64_t next_position(const lane *rest) {
    return (uint64_t)rest->chunks_left * CHUNK_POINTS + rest->points_left - 1;
}

static void release_points(lane *rest) {
    free(rest->points);
    free(rest->payloads);
    rest->points = NULL;
    rest->payloads = NULL;
}

static void skip_unwanted(const backscan *walk, lane *rest) {
    while (rest->points_left &&
           !filter_passes(&walk->filter, walk->view, rest->part,
                          &rest->points[rest->points_left - 1], next_position(rest)))
        rest->points_left--;
    if (rest->points_left)
        return;

    release_points(rest);
    while (rest->chunks_left && filter_coverage(&walk->filter, walk->view, rest->part,
                                                rest->chunks_left - 1) == PASSES_NONE)
        rest->chunks_left--;
}

static void decode_next_chunk(const backscan *walk, lane *rest) {
    const chunk *next = rest->part->chunks[--rest->chunks_left];

    rest->points_left = chunk_count(next);
    rest->points = must_alloc(rest->points_left * sizeof *rest->points);
    if (kind_has_payload(walk->view->kind))
        rest->payloads = must_alloc(rest->points_left * sizeof *rest->payloads);
    chunk_decode(next, rest->points, rest->payloads);
    skip_unwanted(walk, rest);
}

/* The time of the lane's next point, or the most that it can be if that is not decoded yet. */
static double next_time(const lane *rest) {
    const standing *stands = &rest->part->stands;

    if (stands->is_aside)
        return -INFINITY;
    if (rest->points_left)
        return time_key(rest->points[rest->points_left - 1].time) + stands->clock_offset;
    return rest->part->chunks[rest->chunks_left - 1]->figures.high_time + stands->clock_offset;
}

static bool is_spent(const lane *rest) {
    return !rest->points_left && !rest->chunks_left;
}

/* Of equal times, the later segment's is the newer. */
static bool is_newer(const lane *a, const lane *b) {
    return next_time(a) != next_time(b) ? next_time(a) > next_time(b) : a > b;
}

static void sift_down(backscan *walk, size_t index) {
    lane **heap = walk->heap;

    for (size_t child; (child = 2 * index + 1) < walk->heap_count; index = child) {
        child += child + 1 < walk->heap_count && is_newer(heap[child + 1], heap[child]);
        if (!is_newer(heap[child], heap[index]))
            return;

        lane *newer = heap[child];
        heap[child] = heap[index];
        heap[index] = newer;
    }
}

/* After the first lane has moved on. */
static void reorder(backscan *walk) {
    if (is_spent(walk->heap[0]))
        walk->heap[0] = walk->heap[--walk->heap_count];
    sift_down(walk, 0);
}

void backscan_start(backscan *walk, const series_view *view, const point_filter *filter) {
    *walk = (backscan){.view = view, .filter = *filter};
    walk->lanes = must_zalloc(view->segment_count, sizeof *walk->lanes);
    walk->heap = must_zalloc(view->segment_count, sizeof(lane *));

    for (size_t i = 0; i < view->segment_count; i++) {
        lane *rest = &walk->lanes[i];
        rest->part = &view->segments[i];
        rest->chunks_left = view->segments[i].chunk_count;
        skip_unwanted(walk, rest);
        if (!is_spent(rest))
            walk->heap[walk->heap_count++] = rest;
    }
    for (size_t i = walk->heap_count / 2; i-- > 0;)
        sift_down(walk, i);
}

bool backscan_next(backscan *walk, located_point *found) {
    while (walk->heap_count && !walk->heap[0]->points_left) {
        decode_next_chunk(walk, walk->heap[0]);
        reorder(walk);
    }
    if (!walk->heap_count)
        return false;

    lane *rest = walk->heap[0];
    *found = (located_point){.at = rest->points[rest->points_left - 1],
                             .segment_index = (size_t)(rest - walk->lanes),
                             .position = next_position(rest)};
    if (rest->payloads)
        found->figures = rest->payloads[rest->points_left - 1].figures;
    rest->points_left--;
    skip_unwanted(walk, rest);
    reorder(walk);
    return true;
}

static bool is_bad_enough(const backscan *walk, const lane *rest, size_t index, double share) {
    const summary *figures = &rest->part->chunks[index]->figures;

    return (double)figures->nonfinite >= share * (double)figures->count &&
           filter_coverage(&walk->filter, walk->view, rest->part, index) == PASSES_ALL;
}

summary backscan_skip_nonfinite(backscan *walk, double share) {
    summary skipped = summary_empty();
    if (!walk->heap_count)
        return skipped;

    lane *rest = walk->heap[0];
    while (!rest->points_left && rest->chunks_left > 1 &&
           is_bad_enough(walk, rest, rest->chunks_left - 1, share) &&
           is_bad_enough(walk, rest, rest->chunks_left - 2, share))
        summary_merge(&skipped, &rest->part->chunks[--rest->chunks_left]->figures);
    if (skipped.count)
        reorder(walk);
    return skipped;
}

void backscan_free(backscan *walk) {
    for (size_t i = 0; i < walk->view->segment_count; i++)
        release_points(&walk->lanes[i]);
    free(walk->lanes);
    free(walk->heap);
}

bool backscan_newest(const series_view *view, point *newest) {
    point_filter all = filter_all();
    located_point found = {0};
    backscan walk;

    backscan_start(&walk, view, &all);
    bool is_found = backscan_next(&walk, &found);
    backscan_free(&walk);
    *newest = found.at;
    return is_found;
}

void backscan_keep_newest(series_view *view, const point_filter *filter, uint64_t count) {
    uint64_t *skips = must_alloc(view->segment_count * sizeof *skips);
    located_point found;
    backscan walk;

    for (size_t i = 0; i < view->segment_count; i++)
        skips[i] = UINT64_MAX;
    backscan_start(&walk, view, filter);
    for (; count && backscan_next(&walk, &found); count--)
        skips[found.segment_index] = found.position;
    backscan_free(&walk);

    for (size_t i = 0; i < view->segment_count; i++)
        view->segments[i].skip = skips[i];
    free(skips);
}
