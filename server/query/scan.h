/* Walks a series forwards, a chunk at a time: oldest segment first, each in file order.
 *
 *     scan_start(walk, view, filter, NO_SMOOTHING);
 *     while (scan_next(walk))
 *         use scan_whole(walk) if that is enough, or else scan_decode(walk) and walk->points
 */
#ifndef QUERY_SCAN_H
#define QUERY_SCAN_H

#include "query/filter.h"

#define NO_SMOOTHING (-1.0)

typedef struct {
    /* What scan_decode left: the points of the current chunk that pass the filter. */
    size_t count;
    point points[CHUNK_POINTS];
    double smoothed[CHUNK_POINTS]; /* if smoothing; NaN at a non-finite point */
    payload *payloads;             /* NULL for scalars */
    const segment_view *part;

    const series_view *view; /* borrowed */
    point_filter filter;
    size_t segment_index, next_chunk;
    size_t chunks_seen; /* of all segments, with the current one */
    coverage covered;
    double smoothing, average, bias;
    payload payload_room[CHUNK_POINTS];
} scan;

/* A scan is too large for a stack. Free it with free(). */
scan *scan_new(void);

/* `smoothing` is the weight of TensorBoard's moving average, from 0 to below 1. That average runs
 * over points outside the filter's range too, so every chunk of a smoothing scan must be decoded,
 * unless the view has a trail.
 */
void scan_start(scan *walk, const series_view *view, const point_filter *filter, double smoothing);

/* Moves to the next chunk that may have a wanted point. Returns false at the end. */
bool scan_next(scan *walk);

/* The chunk's summary if that stands for its wanted points, and otherwise NULL. */
const summary *scan_whole(const scan *walk);

/* Where there is one and the scan smooths: the sum of the chunk's smoothed values. */
const total *scan_whole_smoothed(const scan *walk);

void scan_decode(scan *walk);

/* Adds the smoothed values of the decoded points from `start` up to before `end`. */
void scan_add_smoothed(const scan *walk, size_t start, size_t end, total *sum);

/* scan_next and scan_decode, until there is a point. */
bool scan_next_points(scan *walk);

/* The statistics of a whole series. Opens only the chunks that the filter cuts. */
summary scan_summarize(scan *walk, const series_view *view, const point_filter *filter);

/* Finds the first non-finite point that counts. If `*has_before`, `before` is the point ahead of
 * it. Opens at most two chunks besides those that a resume cuts.
 */
bool scan_first_nonfinite(scan *walk, const series_view *view, located_point *found, point *before,
                          bool *has_before);

#endif
