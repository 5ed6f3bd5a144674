#include "query/filter.h"

point_filter filter_all(void) {
    return (point_filter){
        .min_step = INT64_MIN, .max_step = INT64_MAX, .min_time = -INFINITY, .max_time = INFINITY};
}

coverage filter_coverage(const point_filter *filter, const series_view *view,
                         const segment_view *part, size_t chunk_index) {
    const summary *figures = &part->chunks[chunk_index]->figures;
    uint64_t position = (uint64_t)chunk_index * CHUNK_POINTS;
    double low_time = filter_place(filter, view, figures->low_time);
    double high_time = filter_place(filter, view, figures->high_time);
    bool low_on_side = standing_cuts(&part->stands, figures->low_step) == filter->superseded;
    bool high_on_side = standing_cuts(&part->stands, figures->high_step) == filter->superseded;
    bool is_mixed = standing_has_replaced(&part->stands, figures->low_step, figures->high_step);

    if ((!low_on_side && !high_on_side && !is_mixed) || position + figures->count <= part->skip ||
        figures->high_step < filter->min_step || figures->low_step > filter->max_step ||
        high_time < filter->min_time || low_time > filter->max_time)
        return PASSES_NONE;

    if (low_on_side && high_on_side && !is_mixed && position >= part->skip &&
        figures->low_step >= filter->min_step && figures->high_step <= filter->max_step &&
        low_time >= filter->min_time && high_time <= filter->max_time)
        return PASSES_ALL;
    return PASSES_SOME;
}
