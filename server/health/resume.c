#include "health/resume.h"

static bool find_superseded_nonfinite(scan *walk, const series_view *view, int64_t *step) {
    point_filter filter = filter_all();

    filter.superseded = true;
    scan_start(walk, view, &filter, NO_SMOOTHING);
    while (scan_next(walk)) {
        if (scan_whole(walk) && !scan_whole(walk)->nonfinite)
            continue;

        scan_decode(walk);
        for (size_t i = 0; i < walk->count; i++) {
            if (point_is_nonfinite(&walk->points[i])) {
                *step = walk->points[i].step;
                return true;
            }
        }
    }
    return false;
}

resumed_past resume_find_past(const trial *judged, size_t run_index) {
    const moment_list *restarts = &judged->runs->items[run_index].restarts;
    const trial_series *first = NULL;
    resumed_past found = {0};

    for (size_t i = 0; restarts->count && i < judged->series.count; i++) {
        const trial_series *each = &judged->series.items[i];
        int64_t step;
        if (each->run_index != run_index || each->figures.nonfinite ||
            !series_view_has_nonfinite(each->view) ||
            !find_superseded_nonfinite(judged->walk, each->view, &step))
            continue;

        if (!first || step < found.step || (step == found.step && each == judged->loss)) {
            first = each;
            found.step = step;
        }
    }
    if (!first)
        return found;

    found.tag = label_retain(first->view->tag);
    for (size_t i = 0; i < restarts->count; i++) {
        if (restarts->items[i].step <= found.step) {
            found.has_restart = true;
            found.restart_step = restarts->items[i].step;
        }
    }
    return found;
}
