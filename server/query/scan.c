#include "query/scan.h"

#include "base/memory.h"

scan *scan_new(void) {
    return must_alloc(sizeof(scan));
}

void scan_start(scan *walk, const series_view *view, const point_filter *filter, double smoothing) {
    walk->count = 0;
    walk->payloads = kind_has_payload(view->kind) ? walk->payload_room : NULL;
    walk->view = view;
    walk->filter = *filter;
    walk->segment_index = 0;
    walk->next_chunk = walk->chunks_seen = 0;
    walk->smoothing = smoothing;
    walk->average = 0;
    walk->bias = 1;
}

static bool is_smoothing(const scan *walk) {
    return walk->smoothing != NO_SMOOTHING;
}

static bool needs_every_point(const scan *walk) {
    return is_smoothing(walk) && !walk->view->trail;
}

bool scan_next(scan *walk) {
    while (walk->segment_index < walk->view->segment_count) {
        walk->part = &walk->view->segments[walk->segment_index];
        if (walk->next_chunk == walk->part->chunk_count) {
            walk->segment_index++;
            walk->next_chunk = 0;
            continue;
        }

        walk->covered = filter_coverage(&walk->filter, walk->view, walk->part, walk->next_chunk++);
        walk->chunks_seen++;
        if (walk->covered != PASSES_NONE || needs_every_point(walk))
            return true;
    }
    return false;
}

static const chunk *current_chunk(const scan *walk) {
    return walk->part->chunks[walk->next_chunk - 1];
}

const summary *scan_whole(const scan *walk) {
    bool enough = walk->covered == PASSES_ALL && !needs_every_point(walk);
    return enough ? &current_chunk(walk)->figures : NULL;
}

const total *scan_whole_smoothed(const scan *walk) {
    return &walk->view->trail->marks[walk->chunks_seen - 1].smoothed;
}

static void smooth(scan *walk) {
    /* Below this the bias no longer shows, and as a subnormal it would only be slow. */
    const double negligible = 0x1p-64;
    double weight = walk->smoothing, average = walk->average, bias = walk->bias;

    if (walk->view->trail && walk->chunks_seen > 1) {
        average = walk->view->trail->marks[walk->chunks_seen - 2].average;
        bias = walk->view->trail->marks[walk->chunks_seen - 2].bias;
    }
    for (size_t i = 0; i < walk->count; i++) {
        const point *at = &walk->points[i];
        walk->smoothed[i] = NAN;
        if (point_is_nonfinite(at) || !filter_on_side(&walk->filter, walk->part, at->step))
            continue;

        average = average * weight + (1 - weight) * number_to_double(point_value(at));
        bias = bias > negligible ? bias * weight : 0;
        walk->smoothed[i] = average / (1 - bias);
    }
    walk->average = average;
    walk->bias = bias;
}

static void drop_unwanted(scan *walk) {
    uint64_t position = (uint64_t)(walk->next_chunk - 1) * CHUNK_POINTS;
    size_t kept = 0;

    for (size_t i = 0; i < walk->count; i++) {
        if (!filter_passes(&walk->filter, walk->view, walk->part, &walk->points[i], position + i))
            continue;

        walk->points[kept] = walk->points[i];
        if (is_smoothing(walk))
            walk->smoothed[kept] = walk->smoothed[i];
        if (walk->payloads)
            walk->payloads[kept] = walk->payloads[i];
        kept++;
    }
    walk->count = kept;
}

void scan_decode(scan *walk) {
    chunk_decode(current_chunk(walk), walk->points, walk->payloads);
    walk->count = chunk_count(current_chunk(walk));
    if (is_smoothing(walk))
        smooth(walk);
    if (walk->covered != PASSES_ALL)
        drop_unwanted(walk);
}

void scan_add_smoothed(const scan *walk, size_t start, size_t end, total *sum) {
    for (size_t i = start; i < end; i++) {
        if (!isnan(walk->smoothed[i]))
            total_add(sum, walk->smoothed[i], 1);
    }
}

bool scan_next_points(scan *walk) {
    walk->count = 0;
    while (!walk->count && scan_next(walk))
        scan_decode(walk);
    return walk->count > 0;
}

summary scan_summarize(scan *walk, const series_view *view, const point_filter *filter) {
    summary sum = summary_empty();

    scan_start(walk, view, filter, NO_SMOOTHING);
    while (scan_next(walk)) {
        if (scan_whole(walk)) {
            summary_merge(&sum, scan_whole(walk));
        } else {
            scan_decode(walk);
            summary_add(&sum, walk->points, walk->payloads, walk->count);
        }
    }
    return sum;
}

bool scan_first_nonfinite(scan *walk, const series_view *view, located_point *found, point *before,
                          bool *has_before) {
    point_filter filter = filter_all();
    const chunk *unopened = NULL; /* if set, its last point is the one before */

    *has_before = false;
    scan_start(walk, view, &filter, NO_SMOOTHING);
    while (scan_next(walk)) {
        if (scan_whole(walk) && !scan_whole(walk)->nonfinite) {
            unopened = current_chunk(walk);
            *has_before = true;
            continue;
        }

        size_t index = 0;
        for (scan_decode(walk); index < walk->count; index++) {
            if (point_is_nonfinite(&walk->points[index]))
                break;
            *before = walk->points[index];
            *has_before = true;
            unopened = NULL;
        }
        if (index == walk->count)
            continue;

        *found = (located_point){.at = walk->points[index], .segment_index = walk->segment_index};
        if (walk->payloads)
            found->figures = walk->payloads[index].figures;
        if (unopened) {
            chunk_decode(unopened, walk->points, walk->payloads);
            *before = walk->points[chunk_count(unopened) - 1];
        }
        return true;
    }
    return false;
}
