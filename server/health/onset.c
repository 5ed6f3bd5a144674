#include "health/onset.h"

/* The time keeps out a fold that has had the same steps. */
static point_filter filter_of(const cell *first, const cell *last) {
    point_filter filter = filter_all();

    filter.min_step = first->first_step;
    filter.max_step = last->last_step;
    if (time_is_known(first->first_time))
        filter.min_time = first->first_time;
    return filter;
}

static bool is_above(const trial_series *of, const point *at, double threshold) {
    return trial_unflip(of, number_to_double(point_value(at))) > threshold;
}

moment onset_of_jump(trial *judged, const trial_series *of, const cell *within, double threshold) {
    point_filter filter = filter_of(within, within);
    scan *walk = judged->walk;

    scan_start(walk, of->view, &filter, NO_SMOOTHING);
    while (within->points > 1 && scan_next_points(walk)) {
        for (const point *at = walk->points; at < walk->points + walk->count; at++) {
            if (is_above(of, at, threshold))
                return (moment){at->step, at->time};
        }
    }
    return cell_moment(within);
}

moment onset_of_rise(trial *judged, const trial_series *of, const cell *first, const cell *last,
                     double threshold) {
    point_filter filter = filter_of(first, last);
    moment began = cell_moment(last);
    scan *walk = judged->walk;
    size_t lead = 0; /* of the points above over those below, since `began` */

    scan_start(walk, of->view, &filter, NO_SMOOTHING);
    while (last->points > 1 && scan_next_points(walk)) {
        for (const point *at = walk->points; at < walk->points + walk->count; at++) {
            if (!is_above(of, at, threshold))
                lead -= lead > 0;
            else if (lead++ == 0)
                began = (moment){at->step, at->time};
        }
    }
    return began;
}
