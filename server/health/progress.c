#include "health/progress.h"

#include "base/memory.h"
#include "base/path.h"
#include "query/backscan.h"

enum { RECENT_POINTS = 50 };

/* A series counts the run's steps if it has got this share of the way to the last. */
static const double NEARLY_ALL = 0.8;

static const char *const TOTALS[] = {
    "max_steps",   "total_steps", "max_train_steps", "num_train_steps", "num_training_steps",
    "train_steps", "max_iters",   "max_iter",        "train_iters",     "total_timesteps"};

/* Settings may be nested, as in trainer/max_steps and trainer.max_steps. */
static double positive_setting(const hparam_list *settings, const char *name) {
    for (size_t i = 0; i < settings->count; i++) {
        const hparam *each = &settings->items[i];
        const char *last = path_last_name(each->name), *dot = strrchr(last, '.');
        if (strcmp(dot ? dot + 1 : last, name) == 0 && each->type == HPARAM_NUMBER &&
            each->number > 0 && each->number < 0x1p53)
            return each->number;
    }
    return NAN;
}

bool progress_counts_epochs(const series_view *view) {
    return view->kind == KIND_SCALAR && strcmp(view->tag->text, "train/epoch") == 0;
}

/* Hugging Face's Trainer is given epochs, and logs how many it has done. */
static double total_by_epochs(const run_view *owner) {
    double epochs = positive_setting(&owner->hparams, "num_train_epochs");
    point newest;

    for (size_t i = 0; epochs > 0 && i < owner->series.count; i++) {
        const series_view *view = &owner->series.items[i];
        if (progress_counts_epochs(view) && backscan_newest(view, &newest)) {
            double steps =
                round((double)newest.step * epochs / number_to_double(point_value(&newest)));
            return steps > 0 && steps < 0x1p53 ? steps : NAN;
        }
    }
    return NAN;
}

static double total_in_logs(const run_view *owner) {
    double steps = NAN;

    for (size_t i = 0; i < COUNT_OF(TOTALS) && isnan(steps); i++)
        steps = ceil(positive_setting(&owner->hparams, TOTALS[i]));
    return isnan(steps) ? total_by_epochs(owner) : steps;
}

static const segment_view *newest_segment(const series_view *view) {
    size_t index = view->segment_count - 1;

    while (index && view->segments[index].stands.is_aside)
        index--;
    return &view->segments[index];
}

static int compare_run_index(const void *index, const void *item) {
    return COMPARE(*(const size_t *)index, ((const trial_series *)item)->run_index);
}

const trial_series *progress_counter(const trial *judged, size_t run_index) {
    double last_step = (double)judged->runs->items[run_index].last_step;
    const trial_series *longest = NULL;
    size_t first;

    list_search(&judged->series, &run_index, compare_run_index, &first);
    for (size_t i = first;
         i < judged->series.count && judged->series.items[i].run_index == run_index; i++) {
        const trial_series *each = &judged->series.items[i];
        if (each->view->kind != KIND_SCALAR ||
            (longest && each->figures.count <= longest->figures.count))
            continue;

        if ((double)newest_segment(each->view)->last_step >= NEARLY_ALL * last_step)
            longest = each;
    }
    return longest;
}

/* Over one writer's last points. A single pause that took most of that time is left out. */
static double recent_speed(const series_view *view) {
    series_view alone = *view;
    point_filter all = filter_all();
    located_point each, later = {0};
    double steps = 0, seconds = 0, pause_steps = 0, pause_s = 0;
    backscan walk;
    int count = 0;

    alone.segments = (segment_view *)newest_segment(view);
    alone.segment_count = 1;
    backscan_start(&walk, &alone, &all);
    for (; count < RECENT_POINTS && backscan_next(&walk, &each) && time_is_known(each.at.time);
         count++) {
        double took_s = later.at.time - each.at.time,
               made = (double)later.at.step - (double)each.at.step;
        if (count && (made < 0 || took_s < 0))
            break;

        steps += count ? made : 0;
        seconds += count ? took_s : 0;
        pause_steps = count && took_s > pause_s ? made : pause_steps;
        pause_s = count ? fmax(pause_s, took_s) : 0;
        later = each;
    }
    backscan_free(&walk);

    bool has_paused = count > 3 && pause_s > seconds / 2;
    steps -= has_paused ? pause_steps : 0;
    seconds -= has_paused ? pause_s : 0;
    return steps > 0 && seconds > 0 && isfinite(steps / seconds) ? steps / seconds : NAN;
}

progress progress_of(const trial *judged, size_t run_index, int64_t total_steps) {
    const run_view *owner = &judged->runs->items[run_index];
    const trial_series *counter = progress_counter(judged, run_index);
    progress made = {total_steps ? (double)total_steps : total_in_logs(owner),
                     counter ? recent_speed(counter->view) : NAN, NAN};

    double left = made.total_steps - (double)owner->last_step;
    if (judged->is_active[run_index] && left >= 0)
        made.eta_seconds = left / made.steps_per_second;
    return made;
}
