/* The views of runs, trials and jobs. */
#include <inttypes.h>

#include "base/memory.h"
#include "query/view_parts.h"
#include "store/jobs.h"
#include "store/series.h"
#include "store/settle.h"
#include "store/trials.h"

static void add_file_facts(run_view *view, const source *file, double now) {
    const file_facts *facts = &file->facts;

    /* One file from a machine with a fast clock must not hide the others' times. */
    double ahead = now + CLOCK_TOLERANCE_S, own = facts->times.latest,
           *latest = &view->times.latest;
    if (own > 0 && (own <= ahead ? *latest > ahead || own > *latest : *latest == 0))
        *latest = own;

    view->is_loading |= facts->bytes_read < facts->bytes_total;
    view->bytes += facts->bytes_total;
    view->split = !view->split && facts->is_held_out ? SPLIT_VALIDATION : view->split;
    notices_append(&view->notices, &facts->notices);
    if (facts->times.last > now + CLOCK_TOLERANCE_S)
        *list_add(&view->notices) =
            notice_make(NOTICE_CLOCK, file->path->text, facts->last_time_offset, facts->times.last,
                        must_strdup("an event is dated in the future; the writer's clock or this "
                                    "machine's is wrong"));
}

/* A file that is dated in the future has a notice. */
static void add_facts(run_view *view, const run *owner, double now) {
    const source_list *files = &owner->sources;

    if (owner->others.last <= now + CLOCK_TOLERANCE_S) {
        files = &owner->notable;
        view->bytes = owner->others.bytes;
        view->times.latest = owner->others.latest;
    }
    for (size_t i = 0; i < files->count; i++)
        add_file_facts(view, files->items[i], now);
}

static void merge_hparams(run_view *view, run *from) {
    run_settle(from);
    for (size_t i = 0; i < from->notable.count; i++)
        hparams_merge(&view->hparams, &from->notable.items[i]->facts.hparams);
}

static void add_hparams(run_view *view, run *owner) {
    for (run *other = owner->first_member; other; other = other->next_lender) {
        if (other != owner)
            merge_hparams(view, other);
    }
    merge_hparams(view, owner);
}

/* Borrows the message. */
static outcome dated_outcome(const file_facts *facts) {
    outcome ending = facts->outcome;

    ending.time = time_is_known(ending.time) ? ending.time : facts->times.last;
    return ending;
}

/* What the run's own logs say. Borrows the message. */
static outcome logged_outcome(const run *owner, double now) {
    const source *teller = NULL;
    outcome latest = {0};

    for (size_t i = 0; i < owner->notable.count; i++) {
        outcome own = dated_outcome(&owner->notable.items[i]->facts);
        if (own.kind && (!teller || own.time >= latest.time)) {
            teller = owner->notable.items[i];
            latest = own;
        }
    }

    for (size_t i = 0; teller && i < owner->sources.count; i++) {
        const source *file = owner->sources.items[i];
        double written = file->facts.times.latest;

        /* The order of a log's lines says more than the dates in them, which may have no zone. */
        bool is_same_log = strcmp(file->path->text, teller->path->text) == 0;
        if (!is_same_log && written <= now + CLOCK_TOLERANCE_S &&
            !outcome_stands_after(&latest, written))
            return (outcome){0};
    }
    return latest;
}

/* `tailboard run` knows more of an ending than the log that shows the same one. But a training that
 * finished before its job began another has had an ending of its own.
 */
static void add_outcome(run_view *view, const store *data, const run *owner, double now) {
    const source *record = jobs_find_ending(data, owner);
    bool went_on = record && jobs_went_on_to_other_trial(data, record, owner);
    outcome own = logged_outcome(owner, now);
    bool keeps_own = !record || (went_on && own.kind == OUTCOME_FINISHED);

    view->outcome = outcome_copy(keeps_own ? &own : &record->facts.job.outcome);
    view->outcome.is_recorded |= record != NULL;
    view->is_ending_told_elsewhere = went_on && !keeps_own;
}

static notice replacement_notice(const segment *by) {
    char *message = must_format("this file logs \"%s\" again at step %" PRId64 ", which supersedes "
                                "an earlier file's point at that step, and no other",
                                by->tag->text, by->low_step);
    return notice_make(NOTICE_STEPS, by->source->path->text, 0, 0, message);
}

/* The trials must be settled. */
static run_view view_one_run(const store *data, run *owner, double now) {
    run_settle(owner);

    run_view view = {.name = label_retain(owner->name),
                     .revision = owner->revision,
                     .trial = label_retain(owner->trial),
                     .trial_stamp = trial_stamp(data, owner),
                     .split = owner->split,
                     .is_resume = owner->is_resume,
                     .is_of_scalars = owner->is_of_scalars,
                     .was_in_first_load = owner->was_in_first_load,
                     .first_load_time = owner->first_load_time,
                     .times = owner->times,
                     .has_job = jobs_find_cover(data, owner) != NULL,
                     .is_only_record = !owner->sources.count,
                     .has_many_steps = owner->has_many_steps,
                     .has_last_step = owner->has_last_step,
                     .last_step = owner->last_step};
    for (size_t i = 0; i < owner->restarts.count; i++)
        *list_add(&view.restarts) = owner->restarts.items[i];
    add_outcome(&view, data, owner, now);
    add_facts(&view, owner, now);
    for (size_t i = 0; i < owner->records.count; i++)
        notices_append(&view.notices, &owner->records.items[i]->facts.notices);
    if (owner->replacing)
        *list_add(&view.notices) = replacement_notice(owner->replacing);
    return view;
}

run_view_list view_runs(store *data, const selection *which, double now) {
    run_view_list views = {0};
    size_t seen = 0, run_index = 0;

    pthread_mutex_lock(&data->lock);
    trials_settle(data);
    for (run *owner; (owner = view_next_run(data, &which->runs, &run_index));) {
        size_t index = 0;
        bool wanted = name_filter_is_empty(&which->tags) || view_next_series(owner, which, &index);
        if (!wanted || !selection_on_page(which, &seen))
            continue;

        run_view view = view_one_run(data, owner, now);
        if (which->with_hparams)
            add_hparams(&view, owner);
        *list_add(&views) = view;
    }
    pthread_mutex_unlock(&data->lock);
    return views;
}

static series_view_list view_machine(const store *data, const run *owner) {
    const source *record = jobs_find_cover(data, owner);
    series_view_list views = {0};

    for (size_t i = 0; record && i < record->run->series.count; i++) {
        const series *each = record->run->series.items[i];
        if (each->kind != KIND_SCALAR || !series_is_of_machine(each))
            continue;

        series_view view = view_one_series(record->run, each, record, false);
        if (view.segment_count)
            *list_add(&views) = view;
        else
            series_view_free(&view);
    }
    return views;
}

static int compare_places(const void *left, const void *right) {
    return COMPARE((*(series *const *)left)->place, (*(series *const *)right)->place);
}

static int compare_run_index(const void *index, const void *item) {
    return COMPARE(*(const size_t *)index, ((const series_place *)item)->run_index);
}

static series_list series_in_focus(const run *owner, size_t run_index, const trial_focus *focus) {
    series_list found = view_grown_since(owner, focus->revision);
    size_t i;

    list_search(&focus->places, &run_index, compare_run_index, &i);
    for (; i < focus->places.count && focus->places.items[i].run_index == run_index; i++) {
        series *each = owner->series.items[focus->places.items[i].place];
        if (each->grown_revision <= focus->revision)
            *list_add(&found) = each;
    }
    list_sort(&found, compare_places);
    return found;
}

static series_view_list view_numeric(run *owner, const series_list *chosen) {
    series_view_list views = {0};

    for (size_t i = 0; i < chosen->count; i++) {
        const series *each = chosen->items[i];
        if (kind_traits_of(each->kind)->is_numeric && !series_is_of_machine(each))
            *list_add(&views) = view_one_series(owner, each, NULL, true);
    }
    return views;
}

run_view_list view_trial(store *data, const char *run_name, const trial_focus *focus, double now) {
    run_view_list views = {0};

    pthread_mutex_lock(&data->lock);
    trials_settle(data);
    const run *asked = store_find_run(data, run_name);
    uint64_t makeup = asked ? trial_makeup(asked) : 0;
    for (run *member = asked ? asked->first_member : NULL; member; member = member->next_member) {
        run_view view = view_one_run(data, member, now);
        series_list narrowed = {0};

        view.makeup = makeup;
        view.is_narrowed = focus && focus->makeup == makeup;
        if (view.is_narrowed)
            narrowed = series_in_focus(member, views.count, focus);
        view.series = view_numeric(member, view.is_narrowed ? &narrowed : &member->series);
        list_free(&narrowed);
        add_hparams(&view, member);
        view.machine = view_machine(data, member);
        *list_add(&views) = view;
    }
    pthread_mutex_unlock(&data->lock);

    for (size_t i = 0; i < views.count; i++)
        view_finish_joining(data, &views.items[i].series);
    return views;
}

void run_view_free(run_view *view) {
    label_release(view->trial);
    label_release(view->name);
    list_free(&view->restarts);
    hparams_free(&view->hparams);
    outcome_free(&view->outcome);
    notices_free(&view->notices);
    series_views_free(&view->series);
    series_views_free(&view->machine);
}

void run_views_free(run_view_list *views) {
    for (size_t i = 0; i < views->count; i++)
        run_view_free(&views->items[i]);
    list_free(views);
}

job_view view_job(store *data, const char *run_name) {
    job_view view = {0};

    pthread_mutex_lock(&data->lock);
    trials_settle(data);
    const run *owner = store_find_run(data, run_name);
    const source *record = owner ? jobs_find_cover(data, owner) : NULL;
    if (record)
        view = (job_view){label_retain(record->path), record->facts.times.first,
                          jobs_has_successor(record)};
    pthread_mutex_unlock(&data->lock);
    return view;
}

log_files_list view_log_files(store *data) {
    log_files_list views = {0};

    pthread_mutex_lock(&data->lock);
    for (size_t i = 0; i < data->runs.count; i++) {
        const run *owner = data->runs.items[i];
        log_files view = {.name = label_retain(owner->name)};
        for (size_t s = 0; s < owner->sources.count; s++) {
            const source *file = owner->sources.items[s];
            view.bytes += file->facts.bytes_total;
            if (file->facts.bytes_total)
                *list_add(&view.paths) = label_retain(file->path);
        }
        *list_add(&views) = view;
    }
    pthread_mutex_unlock(&data->lock);
    return views;
}

void log_files_free(log_files_list *views) {
    for (size_t i = 0; i < views->count; i++) {
        label_release(views->items[i].name);
        labels_free(&views->items[i].paths);
    }
    list_free(views);
}

label_list view_run_names(store *data, const name_filter *runs) {
    label_list names = {0};
    size_t index = 0;

    pthread_mutex_lock(&data->lock);
    for (const run *each; (each = view_next_run(data, runs, &index));)
        *list_add(&names) = label_retain(each->name);
    pthread_mutex_unlock(&data->lock);
    return names;
}
